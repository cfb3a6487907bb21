--TEST--
A final method cannot be overridden
--FILE--
<?php
class A { final function f() {} }
class B extends A { function F() {} }
--EXPECT--
Fatal error: Cannot override final method A::F() in test.php on line 3
