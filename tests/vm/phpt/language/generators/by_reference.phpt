--TEST--
A generator that yields by reference lets the loop write
--FILE--
<?php
function &cells(array &$row) { foreach ($row as $key => &$cell) yield $key => $cell; }
$row = [1, 2, 3];
foreach (cells($row) as &$cell) $cell *= 10;
unset($cell);
var_dump($row);
--EXPECT--
array(3) {
  [0]=>
  int(10)
  [1]=>
  int(20)
  [2]=>
  int(30)
}
