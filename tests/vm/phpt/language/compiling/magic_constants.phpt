--TEST--
Magic constants in functions, classes, traits and defaults
--FILE--
<?php
trait T {
    public $owner = __CLASS__;
    function names($default = self::class) { return [__TRAIT__, __CLASS__, __METHOD__, $default]; }
}
class A {
    use T;
    const WHERE = [__CLASS__, __METHOD__, __FUNCTION__, __LINE__];
    function closure() { return (function () { return [__METHOD__, self::class, static::class]; })(); }
}
class B extends A {}
$b = new B;
echo json_encode([$b->owner, $b->names(), A::WHERE, $b->closure(), __CLASS__, __DIR__ === dirname(__FILE__)]);
--EXPECT--
["A",["T","A","T::names","A"],["A","A","",8],["{closure}","A","B"],"",true]
