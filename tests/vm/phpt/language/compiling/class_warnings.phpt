--TEST--
Warnings while a class is compiled come before any output
--FILE--
<?php
echo "running\n";
class Old { function old() {} }
class Both { function Both() {} function __construct() {} }
interface I { function __callStatic($name, $arguments); }
class Hidden {
    protected function __toString() {}
    static function __invoke() {}
}
--EXPECT--
Deprecated: Methods with the same name as their class will not be constructors in a future version of PHP; Old has a deprecated constructor in test.php on line 3

Warning: The magic method __callStatic() must have public visibility and be static in test.php on line 5

Warning: The magic method __toString() must have public visibility and cannot be static in test.php on line 7

Warning: The magic method __invoke() must have public visibility and cannot be static in test.php on line 8
running
