--TEST--
Private and protected properties are seen only from their own scopes
--FILE--
<?php
class Base {
    private $secret = "base";
    protected $shared = "shared";
    function reveal(Base $other) { return $other->secret; }
    function names() { foreach ($this as $name => $value) echo "$name=$value "; echo "\n"; }
}
class Child extends Base {
    public $secret = "child";
    function sibling(Other $other) { return $other->shared; }
}
class Other extends Base {}
$child = new Child;
echo $child->secret, " ", $child->reveal($child), " ", $child->sibling(new Other), "\n";
$child->names();
foreach (["shared", "", "\0hidden"] as $name) {
    try { echo $child->$name; } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
$other = new Other;
$other->secret = "dynamic";
var_dump($other, isset($other->shared));
--EXPECT--
child base shared
secret=child shared=shared secret=base 
Cannot access protected property Child::$shared
Cannot access empty property
Cannot access property started with '\0'
object(Other)#3 (3) {
  ["secret":"Base":private]=>
  string(4) "base"
  ["shared":protected]=>
  string(6) "shared"
  ["secret"]=>
  string(7) "dynamic"
}
bool(false)
