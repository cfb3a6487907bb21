<?php
const K = 5;
interface I { const Z = 1; }
trait T { function t() {} }
abstract class A implements I { use T { t as protected u; } private $p = 1; protected $q = "s"; public $r; static $s = 2; const C = K + 3;
  /** doc */ function m($a, array $b = [1]) { $this->r = $this->p; $this->dyn = 3; global $gl; return self::$s + self::C + K + strlen($a) + f(); } }
final class B extends A { static function n() {} }
function f() { static $n = 0; return ++$n; }
function g() { $x = yield 1; yield from h(); }
function h() { yield 2; }
$gl = 1;
$o = new B; $o->m("x"); $o->m("y");
$g = g(); $g->current(); $g->next();
$k = str_repeat("k", 2);
$a = [$k => 1, 5 => 2.5, -1 => null, "x" => [1]]; next($a);
$e = new Exception("boo", 3);
$r = fopen("php://memory", "r");
$cl = function ($x) use (&$k, $a) { try { foreach ($a as $kk => $v) { echo $x; } } finally { } };
set_error_handler("f");
$cl("go");
