--TEST--
The forms of a callable, and the reasons for refusing one
--FILE--
<?php
class Base { static function who() { return static::class; } function own() { return "base"; } private function hidden() {} }
class Child extends Base {
    function own() { return "child"; }
    function relatives() { return [call_user_func("parent::own"), call_user_func([$this, "Base::own"]), forward_static_call("Base::who")]; }
}
class Magic { function __call($n, $a) { return "call $n"; } static function __callStatic($n, $a) { return "static $n"; } function __invoke() { return "invoked"; } }
$forms = ["\\PHP_SAPI_NAME", "Child::who", ["Base", "who"], [new Child, "own"], [new Magic, "x"], "Magic::y", new Magic,
    "nothing", "Nowhere::f", ["Base", "own"], [new Base, "hidden"], [new Base, "Child::own"], [1, 2], ["Base", 2], [1], 5, "self::f"];
foreach ($forms as $form) {
    echo var_export(is_callable($form, false, $name), true), " ", var_export(is_callable($form, true), true), " $name: ";
    echo call_user_func($form), "\n";
}
print_r((new Child)->relatives());
print_r(array_map([new Magic, "each"], [1, 2]));
--EXPECT--
true true \PHP_SAPI_NAME: cli
true true Child::who: Child
true true Base::who: Base
true true Child::own: child
true true Magic::x: call x
true true Magic::y: static y
true true Magic::__invoke: invoked
false true nothing: 
Warning: call_user_func() expects parameter 1 to be a valid callback, function 'nothing' not found or invalid function name in test.php on line 12

false true Nowhere::f: 
Warning: call_user_func() expects parameter 1 to be a valid callback, class 'Nowhere' not found in test.php on line 12

true true Base::own: 
Deprecated: Non-static method Base::own() should not be called statically in test.php on line 12
base
false true Base::hidden: 
Warning: call_user_func() expects parameter 1 to be a valid callback, cannot access private method Base::hidden() in test.php on line 12

false true Base::Child::own: 
Warning: call_user_func() expects parameter 1 to be a valid callback, class 'Base' is not a subclass of 'Child' in test.php on line 12

false false Array: 
Warning: call_user_func() expects parameter 1 to be a valid callback, first array member is not a valid class name or object in test.php on line 12

false false Array: 
Warning: call_user_func() expects parameter 1 to be a valid callback, second array member is not a valid method in test.php on line 12

false false Array: 
Warning: call_user_func() expects parameter 1 to be a valid callback, array must have exactly two members in test.php on line 12

false false 5: 
Warning: call_user_func() expects parameter 1 to be a valid callback, no array or string given in test.php on line 12

false true self::f: 
Warning: call_user_func() expects parameter 1 to be a valid callback, cannot access self:: when no class scope is active in test.php on line 12

Array
(
    [0] => base
    [1] => base
    [2] => Child
)
Array
(
    [0] => call each
    [1] => call each
)
