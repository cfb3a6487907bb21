--TEST--
An object holds the name of each property that an accessor has served
--FILE--
<?php
class Magic { function __get($name) { return 1; } }
$magic = new Magic;
$name = str_repeat("n", 2);
debug_zval_dump($name);
$magic->$name;
debug_zval_dump($name);
unset($magic);
debug_zval_dump($name);
--EXPECT--
string(2) "nn" refcount(2)
string(2) "nn" refcount(3)
string(2) "nn" refcount(2)
