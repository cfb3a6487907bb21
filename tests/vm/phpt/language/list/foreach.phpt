--TEST--
foreach assigns to lists, elements and properties
--FILE--
<?php
$o = new stdClass;
foreach (["k" => [1, [2]], "l" => [3, [4]]] as $o->key => list($a, list($seen[]))) {
    echo "$o->key $a\n";
}
$rows = [1, 2];
foreach ($rows as &$refs[]);
$refs[1] = "changed";
print_r([$seen, $rows]);
--EXPECT--
k 1
l 3
Array
(
    [0] => Array
        (
            [0] => 2
            [1] => 4
        )

    [1] => Array
        (
            [0] => 1
            [1] => changed
        )

)
