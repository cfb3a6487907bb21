--TEST--
Formats
--FILE--
<?php
printf("[%5s] [%-5s] [%'*5.2s] [%05d] [%-05d] [%+d] [%u] [%b] [%o] [%X] [%c] [%%]\n", "a", "b", "cde", -42, 42, 7, -1, 5, 8, 255, 65);
printf("[%f] [%8.2F] [%+08.1f] [%e] [%.0E] [%g] [%G] [%f] [%.2f]\n", 1.5, 2.345, -3.25, 12345.678, 0.00012, 1e-7, 1e20, INF, -0.001);
var_dump(vsprintf('%2$s %1$s %s', ["a", "b"]), sprintf("%d %d", 1), sprintf('%0$s', 1), sprintf("%.60f", 0.5));
--EXPECT--
[    a] [b    ] [***cd] [-0042] [42   ] [+7] [18446744073709551615] [101] [10] [FF] [A] [%]
[1.500000] [    2.35] [-00003.2] [1.234568e+4] [1E-4] [1.0e-7] [1.0E+20] [INF] [-0.00]

Warning: sprintf(): Too few arguments in test.php on line 4

Warning: sprintf(): Argument number must be greater than zero in test.php on line 4

Notice: sprintf(): Requested precision of 60 digits was truncated to PHP maximum of 53 digits in test.php on line 4
string(5) "b a a"
bool(false)
bool(false)
string(55) "0.50000000000000000000000000000000000000000000000000000"
