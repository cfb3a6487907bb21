--TEST--
Each class has its own copy of a method's static variables
--FILE--
<?php
trait Counts { function tick() { static $n = 0; return ++$n; } }
class A { use Counts { tick as tock; } static function next() { static $n = 0; return ++$n; } }
class B extends A {}
echo A::next(), A::next(), B::next(), " ";
$a = new A;
echo $a->tick(), $a->tick(), $a->tock(), (new B)->tick(), "\n";
--EXPECT--
121 1211
