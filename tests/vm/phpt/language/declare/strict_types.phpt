--TEST--
strict_types covers the file's functions, and not code given to eval
--FILE--
<?php
declare(unknown=1);
declare(strict_types=1);
function takes(int $n) { return $n; }
function calls() { return takes("1"); }
try { calls(); } catch (TypeError $e) { echo "refused\n"; }
var_dump(eval('return takes("1");'));
--EXPECT--
Warning: Unsupported declare 'unknown' in test.php on line 2
refused
int(1)
