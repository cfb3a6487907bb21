--TEST--
Private methods belong to their class, and hidden ones go to __call
--FILE--
<?php
class A {
    private function who() { return "A"; }
    protected function guarded() {}
    private static function hidden() {}
    function ask() { return $this->who(); }
}
class B extends A { function who() { return "B"; } }
class Magic extends A {
    function __call($name, $arguments) { return "call $name"; }
    static function __callStatic($name, $arguments) { return "static $name"; }
    function inside() { return Magic::missing(); }
}
echo (new B)->ask(), (new B)->who(), "\n";
$magic = new Magic;
echo $magic->guarded(), ", ", $magic->inside(), ", ", Magic::hidden(), "\n";
try { (new B)->guarded(); } catch (Error $e) { echo $e->getMessage(), "\n"; }
try { B::hidden(); } catch (Error $e) { echo $e->getMessage(), "\n"; }
--EXPECT--
AB
call guarded, call missing, static hidden
Call to protected method A::guarded() from context ''
Call to private method A::hidden() from context ''
