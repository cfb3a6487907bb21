--TEST--
A cycle taken off either end of a list is still collected
--FILE--
<?php
foreach (['array_pop', 'array_shift'] as $take) {
    $list = [new stdClass, 'x', new stdClass];
    $list[0]->self = $list[0];
    $list[2]->self = $list[2];
    gc_collect_cycles();
    $taken = $take($list);
    $list[] = 'y';
    echo json_encode(array_keys($list)), key($list), ' ';
    unset($taken);
    echo gc_collect_cycles(), "\n";
}
?>
--EXPECT--
[0,1,2]0 1
[0,1,2]0 1
