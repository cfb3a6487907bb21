--TEST--
switch compares loosely, in order, and takes default last wherever it is
--FILE--
<?php
function label($n) { echo "[$n]"; return $n; }
foreach ([1, "2", 9, "text"] as $value) {
    switch ($value) {
        case label(1): echo "one ";
        default: echo "default "; break;
        case label(2): echo "two "; continue 2;
        case label(0): echo "zero ";
    }
    echo "\n";
}
--EXPECT--
[1]one default 
[1][2]two [1][2][0]default 
[1][2][0]zero
