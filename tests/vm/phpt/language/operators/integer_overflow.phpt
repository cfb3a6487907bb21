--TEST--
Integers that overflow become doubles
--FILE--
<?php
foreach ([[PHP_INT_MAX, 1], [PHP_INT_MIN, -1], [3037000500, 3037000500], [-7, 2], [6, "3"]] as list($a, $b)) {
    var_dump($a + $b, $a - $b, $a * $b, $a / $b, $a % $b);
}
$a = PHP_INT_MAX; $a++; $b = PHP_INT_MIN; $b--; $three = 3;
var_dump($a, $b, $three ** 39, $three ** 40, (-$three) ** 41, $three ** -1, (-$three) ** 0.5, (int) ($a * 3));
--EXPECT--
float(9.2233720368548E+18)
int(9223372036854775806)
int(9223372036854775807)
int(9223372036854775807)
int(0)
float(-9.2233720368548E+18)
int(-9223372036854775807)
float(9.2233720368548E+18)
float(9.2233720368548E+18)
int(0)
int(6074001000)
int(0)
float(9.2233720370002E+18)
int(1)
int(0)
int(-5)
int(-9)
int(-14)
float(-3.5)
int(-1)
int(9)
int(3)
int(18)
int(2)
int(0)
float(9.2233720368548E+18)
float(-9.2233720368548E+18)
int(4052555153018976267)
float(1.2157665459057E+19)
float(-3.6472996377171E+19)
float(0.33333333333333)
float(NAN)
int(-9223372036854775808)
