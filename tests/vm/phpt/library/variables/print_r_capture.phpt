--TEST--
print_r's result includes what __debugInfo prints
--FILE--
<?php
class Noisy { function __debugInfo() { echo "noise\n"; return ["a" => 1]; } }
var_dump(print_r(new Noisy, true), ob_get_level());
--EXPECT--
string(36) "Noisy Object
noise
(
    [a] => 1
)
"
int(0)
