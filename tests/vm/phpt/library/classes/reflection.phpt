--TEST--
Class functions see what the calling scope sees
--FILE--
<?php
interface Marker {}
class A implements Marker {
    public $open = 1; protected $shared = 2; private $own = 3; static $count = 4;
    function look() { return json_encode([get_object_vars($this), get_class_vars("B"), get_class_methods("B")]); }
    private function hidden() {}
    static function names() { return get_class() . get_called_class(); }
}
class B extends A {}
$b = new B;
$b->extra = null;
echo $b->look(), "\n", json_encode([get_object_vars($b), get_class_vars("B"), get_class_methods($b)]), "\n";
echo B::names(), get_parent_class($b), json_encode(class_parents($b)), "\n";
var_dump(property_exists("B", "own"), property_exists($b, "extra"), method_exists("b", "HIDDEN"));
var_dump(is_a("B", "A"), is_subclass_of("B", "Marker"), is_subclass_of($b, "B"), class_exists("Marker"));
var_dump(class_alias("B", "Second"), class_alias("B", "A"), $b instanceof Second);
echo implode(",", array_slice(get_declared_classes(), -3)), "\n";
--EXPECT--
[{"open":1,"shared":2,"own":3,"extra":null},{"open":1,"shared":2,"own":3,"count":4},["look","hidden","names"]]
[{"open":1,"extra":null},{"open":1,"count":4},["look","names"]]
ABA{"A":"A"}
bool(false)
bool(true)
bool(true)
bool(false)
bool(true)
bool(false)
bool(false)

Warning: Cannot declare class A, because the name is already in use in test.php on line 16
bool(true)
bool(false)
bool(true)
A,B,second
