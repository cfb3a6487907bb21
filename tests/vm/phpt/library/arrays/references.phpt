--TEST--
A shared reference is kept in a result, and walks write through
--FILE--
<?php
$shared = 1;
$a = ['k' => &$shared, 2];
$results = [array_values($a), array_reverse($a), array_merge($a, $a), array_slice($a, 0, 1), array_filter($a), array_pad($a, 3, 0)];
$shared = 5;
echo json_encode($results), "\n";
$tree = [1, [2, ['x' => 3]]];
$copy = $tree;
array_walk_recursive($tree, function (&$value, $key, $factor) { $value *= $factor; }, 10);
echo json_encode([$tree, $copy]), "\n";
$loop = [1];
$loop[] = &$loop;
var_dump(count($loop, COUNT_RECURSIVE));
echo json_encode(array_merge_recursive(['a' => 1, 'b' => ['x'], 'n' => null], ['a' => [2], 'b' => 'y', 'n' => 3])), "\n";
echo json_encode(array_replace_recursive(['a' => [1, 2]], ['a' => [1 => 'b'], 'c' => 3])), "\n";
--EXPECT--
[[5,2],{"0":2,"k":5},{"k":5,"0":2,"1":2},{"k":5},{"k":5,"0":2},{"k":5,"0":2,"1":0}]
[[10,[20,{"x":30}]],[1,[2,{"x":3}]]]

Warning: count(): recursion detected in test.php on line 13
int(6)
{"a":[1,2],"b":["x","y"],"n":[null,3]}
{"a":[1,"b"],"c":3}
