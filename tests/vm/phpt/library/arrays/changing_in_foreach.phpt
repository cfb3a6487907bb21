--TEST--
A loop by reference keeps its place while elements are shifted, unshifted and spliced
--FILE--
<?php
$changes = [
    function (&$a) { array_shift($a); },
    function (&$a) { array_unshift($a, 8, 9); },
    function (&$a) { array_splice($a, 1, 2, [7]); },
    function (&$a) { array_splice($a, 3, 0, [7, 7]); },
    function (&$a) { array_pop($a); },
];
foreach ($changes as $change) {
    $a = [0, 1, 2, 3, 4];
    $step = 0;
    foreach ($a as $key => &$value) {
        echo "$key=$value ";
        if (++$step == 2) $change($a);
    }
    unset($value);
    echo "\n";
}
--EXPECT--
0=0 1=1 1=2 2=3 3=4 
0=0 1=1 6=4 
0=0 1=1 2=3 3=4 
0=0 1=1 2=2 3=7 4=7 5=3 6=4 
0=0 1=1 2=2 3=3
