--TEST--
In strict mode only an integer may become a double
--FILE--
<?php
declare(strict_types=1);
var_dump(sqrt(4));
foreach ([["strrev", [1]], ["sqrt", ["4"]], ["nl2br", ["a", 1]], ["strrev", []], ["intval", []]] as list($f, $args)) {
    try { $f(...$args); } catch (TypeError $e) { echo $e->getMessage(), "\n"; }
}
--EXPECT--
float(2)
strrev() expects parameter 1 to be string, integer given
sqrt() expects parameter 1 to be float, string given
nl2br() expects parameter 2 to be boolean, integer given
strrev() expects exactly 1 parameter, 0 given
Wrong parameter count for intval()
