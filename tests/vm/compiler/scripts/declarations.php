<?php
namespace App;
use Lib\{Base, function helper, const LIMIT};
const LOCAL = 1 + LIMIT;
class First { const A = 1; function m() { return [self::A, static::A, self::class, static::class]; } }
class Second extends First {}
class Third extends Base implements Marker { use Mixin; }
trait Mixin { function who() { return __CLASS__; } }
echo helper(LIMIT), other(LOCAL), \Lib\X, $a instanceof First, defined("X");
new class($a) extends First implements Marker {};
if ($a) { function late() {} }
