<?php
interface I { const K = 1; function m(); }
trait T { function t() {} }
class A implements I { use T { t as u; } public $p = 1; static $s = 2; const C = 3; function m() {} function __get($x) {} }
class B extends A implements IteratorAggregate { function getIterator() {} }
class N {}
function f(array $a, &$b, A $c = null, ...$r): int { static $z = 1; foreach ($a as &$v) { echo $b; } return 1; }
function g() { yield 1; }
$g = g(); $g->current(); $c = function() {}; $o = new B; $n = new N; $e = ""; $h = fopen("php://memory", "r"); $x = new N; unset($x);
$q = "x"; f([1], $q);
