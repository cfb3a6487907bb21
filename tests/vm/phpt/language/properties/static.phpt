--TEST--
A child shares a static property until it redeclares it
--FILE--
<?php
class A { static $list = [1]; static $own = "a"; private static $hidden; public $plain; }
class B extends A { static $own = "b"; }
B::$list[] = 2;
B::$own .= "!";
echo count(A::$list), A::$own, B::$own, "\n";
$a = new A;
$a->own = 5;
foreach (["hidden", "plain", "missing"] as $name) {
    try { echo A::$$name; } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
unset(A::$own);
--EXPECT--
2ab!

Notice: Accessing static property A::$own as non static in test.php on line 8
Cannot access private property A::$hidden
Access to undeclared static property: A::$plain
Access to undeclared static property: A::$missing

Fatal error: Uncaught Error: Attempt to unset static property A::$own in test.php:12
Stack trace:
#0 {main}
  thrown in test.php on line 12
