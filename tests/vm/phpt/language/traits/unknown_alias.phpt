--TEST--
An alias must name a method of a trait
--FILE--
<?php
trait A { function f() {} }
class C { use A { g as h; } }
--EXPECT--
Fatal error: An alias (h) was defined for method g(), but this method does not exist in test.php on line 3
