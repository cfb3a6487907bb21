--TEST--
Outside their domains, functions give INF or NAN
--FILE--
<?php
var_dump(sqrt(-1), log(0), log(-1), log(8, 2), log(2, 1), log(2, 0), exp(1000), sinh(-1000), acos(2), atanh(-1), sin(INF), fmod(1, 0), fmod(-7, 2), pow(0, -1), intdiv(-7, 2));
try { intdiv(PHP_INT_MIN, -1); } catch (ArithmeticError $e) { echo $e->getMessage(), "\n"; }
--EXPECT--
Warning: log(): base must be greater than 0 in test.php on line 2
float(NAN)
float(-INF)
float(NAN)
float(3)
float(NAN)
bool(false)
float(INF)
float(-INF)
float(NAN)
float(-INF)
float(NAN)
float(NAN)
float(-1)
float(INF)
int(-3)
Division of PHP_INT_MIN by -1 is not an integer
