--TEST--
An incompatible override is printed with its types and defaults
--FILE--
<?php
class A {
    function defaults(array $a = [1], $b = "a long default", $c = LIMIT, $d = 1.5, $e = LIMIT + 1) {}
    function &types(self $a = null, int &$b, callable ...$rest) {}
    function widened($a) {}
    function __construct($a, $b) {}
}
class B extends A {
    function defaults() {}
    function types() {}
    function widened($a, $b = true, ...$rest): bool {}
    function __construct() {}
}
interface Sized { function size(): int; }
class C implements Sized { function size(): string {} }
--EXPECT--
Warning: Declaration of B::defaults() should be compatible with A::defaults(array $a = Array, $b = 'a long def...', $c = LIMIT, $d = 1.5, $e = <expression>) in test.php on line 13

Warning: Declaration of B::types() should be compatible with & A::types(A $a = NULL, int &$b, callable ...$rest) in test.php on line 13

Fatal error: Declaration of C::size(): string must be compatible with Sized::size(): int in test.php on line 15
