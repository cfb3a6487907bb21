--TEST--
A callback gets a reference only if it is handed one
--FILE--
<?php
function bump(&$n) { return ++$n; }
$n = 1;
$call = "call_user_func_array";
var_dump($call("bump", [&$n]), $call("bump", [$n]), $n);
--EXPECT--
Warning: Parameter 1 to bump() expected to be a reference, value given in test.php on line 5
int(2)
NULL
int(2)
