--TEST--
Columns, chunks, flips and maps
--FILE--
<?php
class Row { public $id = 7; function __isset($n) { return $n == 'name'; } function __get($n) { return "magic $n"; } }
$rows = [['id' => 3, 'name' => 'x'], ['name' => 'y'], new Row, 5];
echo json_encode([array_column($rows, 'name', 'id'), array_column($rows, null, 'name')]), "\n";
echo json_encode([array_chunk(['a' => 1, 2, 3], 2, true), array_flip(['a', '1', 1.5]), array_count_values([1, '1', 'a'])]), "\n";
echo json_encode([array_map(null, [1, 2], ['a']), array_map('strtoupper', ['k' => 'v']), array_combine([1.5, true], [1, 2])]), "\n";
echo json_encode([array_filter(['a' => 1, 'b' => 2], function ($v, $k) { return $k == 'b'; }, ARRAY_FILTER_USE_BOTH), array_change_key_case(['a' => 1, 'A' => 2], CASE_UPPER)]), "\n";
echo array_reduce(['a', 'b'], function ($text, $letter) { return "($text$letter)"; }, '.'), "\n";
var_dump(array_search('1e1', ['a', '10']), in_array('1e1', ['10'], true), array_keys([0, 'a', null], false));
--EXPECT--
[{"3":"x","4":"y","7":"magic name"},{"x":{"id":3,"name":"x"},"y":{"name":"y"},"magic name":{"id":7},"0":5}]

Warning: array_flip(): Can only flip STRING and INTEGER values! in test.php on line 5
[[{"a":1,"0":2},{"1":3}],{"a":0,"1":1},{"1":2,"a":1}]
[[[1,"a"],[2,null]],{"k":"V"},{"1.5":1,"1":2}]
[{"b":2},{"A":2}]
((.a)b)
int(1)
bool(false)
array(2) {
  [0]=>
  int(0)
  [1]=>
  int(2)
}
