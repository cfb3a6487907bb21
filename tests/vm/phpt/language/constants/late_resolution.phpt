--TEST--
Class constants and defaults are resolved on first use
--FILE--
<?php
class Limits {
    const HIGH = CEILING * 2;
    const TABLE = [CEILING => self::HIGH, "neg" => -CEILING, true => CEILING > 3 && !FLOOR];
    const PICK = self::TABLE["neg"] ?? 0;
    public $size = FLOOR ?: self::PICK;
    static $word = UNKNOWN;
}
class Loop { const A = self::B; const B = self::A + 1; }
define("CEILING", 5);
define("FLOOR", 0);
var_dump(Limits::TABLE, new Limits, Limits::$word);
try { echo Loop::A; } catch (Error $e) { echo $e->getMessage(), "\n"; }
function f($x = Limits::MISSING) {}
f();
--EXPECT--
Notice: Use of undefined constant UNKNOWN - assumed 'UNKNOWN' in test.php on line 12
array(3) {
  [5]=>
  int(10)
  ["neg"]=>
  int(-5)
  [1]=>
  bool(true)
}
object(Limits)#1 (1) {
  ["size"]=>
  int(-5)
}
string(7) "UNKNOWN"
Cannot declare self-referencing constant 'self::B'

Fatal error: Uncaught Error: Undefined class constant 'Limits::MISSING' in test.php:14
Stack trace:
#0 test.php(15): f()
#1 {main}
  thrown in test.php on line 14
