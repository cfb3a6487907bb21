--TEST--
An exception's getters fall back on __get, or give a notice
--FILE--
<?php
class Vague extends Exception { function __construct() { unset($this->message); } function __get($name) { return "something"; } }
class Blank extends Exception { function __construct() { unset($this->code); } }
var_dump((new Vague)->getMessage(), (new Blank)->getCode());
--EXPECT--
Notice: Undefined property: Blank::$code in test.php on line 4
string(9) "something"
NULL
