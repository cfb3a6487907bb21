--TEST--
assert() quotes its condition, and can be skipped or left out
--FILE--
<?php
$n = 0;
assert(++$n > 1 && is_string("a"));
assert(false, "own message");
ini_set("zend.assertions", "0");
var_dump(assert(++$n), $n);
--EXPECT--
Warning: assert(): assert(++$n > 1 && is_string('a')) failed in test.php on line 3

Warning: assert(): own message failed in test.php on line 4
bool(true)
int(1)
