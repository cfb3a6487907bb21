--TEST--
What would warn or throw is not folded, and a folded array holds each string once
--FILE--
<?php
function never() { return [1 / 0, 1 % 0, 1 << -1]; }
echo "compiled\n";
var_dump([1.9 => "a", true => "b", null => "c", "08" => "d", "8" => "e"]);
var_dump([[1, 2][1], "abc"["1"], null[0], [][0] ?? "unset", 0 ?: "else", true || never()]);
$list = ["text"];
debug_zval_dump($list);
--EXPECT--
compiled
array(4) {
  [1]=>
  string(1) "b"
  [""]=>
  string(1) "c"
  ["08"]=>
  string(1) "d"
  [8]=>
  string(1) "e"
}
array(6) {
  [0]=>
  int(2)
  [1]=>
  string(1) "b"
  [2]=>
  NULL
  [3]=>
  string(5) "unset"
  [4]=>
  string(4) "else"
  [5]=>
  bool(true)
}
array(1) refcount(2){
  [0]=>
  string(4) "text" refcount(2)
}
