--TEST--
Only a concrete class with a visible constructor can be instantiated
--FILE--
<?php
interface I {} trait T {} abstract class A {}
class Single { private function __construct() {} static function make() { return new static; } }
class Guarded { protected function __construct() {} }
foreach (["I", "T", "A", "Single", "Guarded", "Missing"] as $name) {
    try { new $name; } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
var_dump(Single::make());
--EXPECT--
Cannot instantiate interface I
Cannot instantiate trait T
Cannot instantiate abstract class A
Call to private Single::__construct() from invalid context
Call to protected Guarded::__construct() from invalid context
Class 'Missing' not found
object(Single)#2 (0) {
}
