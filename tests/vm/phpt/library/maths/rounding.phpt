--TEST--
Rounding, and bases
--FILE--
<?php
var_dump(round(1.955, 2), round(-2.5), round(2.5, 0, PHP_ROUND_HALF_EVEN), round(2.5, 0, PHP_ROUND_HALF_ODD), round(1250, -2), round(1e-30, 30), ceil(-0.5), floor("3.7"), abs(PHP_INT_MIN), abs([]));
var_dump(number_format(1234567.891, 2), number_format(-0.01), number_format(1234.5, 1, ",", " "), number_format(1, 2, "."));
var_dump(bindec("1x01"), hexdec("ffffffffffffffff"), decbin(-1), dechex(255), base_convert("zz", 36, 2), base_convert("1", 1, 2));
--EXPECT--
float(1.96)
float(-3)
float(2)
float(3)
float(1300)
float(1.0E-30)
float(-0)
float(3)
float(9.2233720368548E+18)
bool(false)

Warning: Wrong parameter count for number_format() in test.php on line 3
string(12) "1,234,567.89"
string(2) "-0"
string(7) "1 234,5"
NULL

Warning: base_convert(): Invalid `from base' (1) in test.php on line 4
int(5)
float(1.844674407371E+19)
string(64) "1111111111111111111111111111111111111111111111111111111111111111"
string(2) "ff"
string(11) "10100001111"
bool(false)
