--TEST--
The error names at most three of the missing methods
--FILE--
<?php
interface Shape { function a(); function b(); function c(); }
abstract class Base implements Shape { abstract function d(); }
class Square extends Base {}
--EXPECT--
Fatal error: Class Square contains 4 abstract methods and must therefore be declared abstract or implement the remaining methods (Base::d, Shape::a, Shape::b, ...) in test.php on line 4
