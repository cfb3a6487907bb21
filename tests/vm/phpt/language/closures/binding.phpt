--TEST--
bind, bindTo and call change $this and the scope
--FILE--
<?php
class Safe { private $secret = "gold"; private static $code = 7; }
class Box { private $secret = "socks"; }
$read = function () { return $this->secret; };
echo $read->call(new Safe), " ", $read->call(new Box), " ", $read->bindTo(new Safe, "Safe")(), "\n";
echo Closure::bind(static function () { return self::$code; }, null, Safe::class)(), "\n";
try { $read->bindTo(new Safe)(); } catch (Error $e) { echo $e->getMessage(), "\n"; }
var_dump($read->bindTo(new Safe, "Nowhere"), $read->bindTo(new stdClass, "stdClass"));
var_dump((static function () {})->bindTo(new Safe));
foreach ((function ($n) { yield $this->secret . $n; })->call(new Box, 2) as $value) echo $value, "\n";
--EXPECT--
gold socks gold
7
Cannot access private property Safe::$secret

Warning: Class 'Nowhere' not found in test.php on line 8

Warning: Cannot bind closure to scope of internal class stdClass in test.php on line 8
NULL
NULL

Warning: Cannot bind an instance to a static closure in test.php on line 9
NULL
socks2
