--TEST--
An assertion that is not compiled still makes a generator
--INI--
zend.assertions=-1
--FILE--
<?php
function f() { assert(yield 1); }
var_dump(f(), assert(print "never"));
--EXPECT--
object(Generator)#1 (0) {
}
bool(true)
