--TEST--
A child cannot hide a property that its parent shows
--FILE--
<?php
class A { protected $x; }
class B extends A { private $x; }
--EXPECT--
Fatal error: Access level to B::$x must be protected (as in class A) or weaker in test.php on line 3
