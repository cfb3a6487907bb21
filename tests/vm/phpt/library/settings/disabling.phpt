--TEST--
Disabled functions and classes only warn
--INI--
disable_functions=strlen, sort,made_up
disable_classes=SplObjectStorage,SplDoublyLinkedList
--FILE--
<?php
$list = [2, 1];
var_dump(strlen('abc'), sort($list), $list[0], call_user_func('sort'));
var_dump(function_exists('strlen'), function_exists('count'));
$stack = new SplObjectStorage;
var_dump(method_exists($stack, 'attach'));
new SplDoublyLinkedList;
var_dump(count(new SplQueue));
--EXPECT--
Warning: strlen() has been disabled for security reasons in test.php on line 3

Warning: sort() has been disabled for security reasons in test.php on line 3

Warning: sort() has been disabled for security reasons in test.php on line 3
NULL
NULL
int(2)
NULL
bool(false)
bool(true)

Warning: SplObjectStorage() has been disabled for security reasons in test.php on line 5
bool(false)

Warning: SplDoublyLinkedList() has been disabled for security reasons in test.php on line 7
int(0)
