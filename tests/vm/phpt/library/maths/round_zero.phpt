--TEST--
Rounding keeps the sign of zero only past the largest power of ten
--FILE--
<?php
var_dump(round(-0.0, 308), round(-0.0, 309), round(-0.0, -309), round(0.0, 400));
--EXPECT--
float(0)
float(-0)
float(0)
float(0)
