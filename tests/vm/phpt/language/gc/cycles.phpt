--TEST--
The collector counts the values that only hold each other
--FILE--
<?php
$array = [1, "two"];
$array[] = &$array;
unset($array);
echo gc_collect_cycles(), "\n";
class Node { public $peer, $label = "node"; }
$left = new Node;
$left->peer = new Node;
$left->peer->peer = $left;
$left->callback = function () use ($left) {};
$keep = $left->peer;
unset($left);
echo gc_collect_cycles(), "\n";
unset($keep);
echo gc_collect_cycles(), " ", gc_collect_cycles(), "\n";
var_dump(new stdClass);
--EXPECT--
2
0
3 0
object(stdClass)#2 (0) {
}
