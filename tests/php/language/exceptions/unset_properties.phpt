--TEST--
An exception's getters fall back on __get, or give a notice
--FILE--
<?php
class Vague extends Exception { function __construct() { unset($this->message); } function __get($name) { return "some $name"; } }
class Blank extends Exception { function __construct() { unset($this->code); } }
var_dump((new Vague)->getMessage(), (new Blank)->getCode());
--EXPECT--
Notice: Undefined property: Blank::$code in test.php on line 4
string(12) "some message"
NULL
[Sat Jan  2 14:39:24 2027]  Script:  'test.php'
/work/ref/php/Zend/zend_string.h(121) :  Freeing 0x7F729BA7B050 (40 bytes), script=test.php
=== Total 1 memory leaks detected ===
