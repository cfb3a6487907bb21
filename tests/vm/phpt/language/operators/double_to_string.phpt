--TEST--
Doubles follow the precision setting
--FILE--
<?php
foreach ([14, 17, 3] as $precision) {
    ini_set("precision", $precision);
    foreach ([0.1, -0.0, 1e14, 1e15, 0.0001, 0.00001, 1234.5678, -INF, NAN] as $d) echo $d, " ";
    echo "|\n";
}
--EXPECT--
0.1 -0 1.0E+14 1.0E+15 0.0001 1.0E-5 1234.5678 -INF NAN |
0.10000000000000001 -0 100000000000000 1000000000000000 0.0001 1.0000000000000001E-5 1234.5678 -INF NAN |
0.1 -0 1.0E+14 1.0E+15 0.0001 1.0E-5 1.23E+3 -INF NAN |
