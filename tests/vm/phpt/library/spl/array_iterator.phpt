--TEST--
ArrayIterator seeks, writes by reference, and calls the methods that a subclass replaces
--FILE--
<?php
class Loud extends ArrayIterator { function current() { return strtoupper(parent::current()); } }
foreach (new Loud(['a', 'b']) as $key => $value) echo "$key=$value\n";
$iterator = new ArrayIterator([1, 2, 3]);
foreach ($iterator as &$number) $number *= 2;
unset($number);
$iterator->seek(2);
var_dump($iterator->current(), iterator_count($iterator), $iterator->valid(), $iterator);
echo iterator_apply($iterator, function ($it) { return $it->current() < 4; }, [$iterator]), "\n";
try {
    $iterator->seek(3);
} catch (OutOfBoundsException $e) {
    echo $e->getMessage(), "\n";
}
--EXPECT--
0=A
1=B
int(6)
int(3)
bool(false)
object(ArrayIterator)#2 (1) {
  ["storage":"ArrayIterator":private]=>
  array(3) {
    [0]=>
    int(2)
    [1]=>
    int(4)
    [2]=>
    int(6)
  }
}
2
Seek position 3 is out of range
