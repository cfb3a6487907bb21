--TEST--
SplFixedArray keeps to its size
--FILE--
<?php
$fixed = SplFixedArray::fromArray([2 => 'c', 0 => 'a']);
$fixed['1'] = 'b';
$copy = unserialize(serialize($fixed));
$fixed->setSize(2);
unset($fixed[0]);
var_dump($fixed, isset($fixed[0]), count($copy));
foreach ($copy as $index => $letter) echo "$index=$letter\n";
try {
    $fixed[] = 1;
} catch (RuntimeException $e) {
    echo $e->getMessage(), "\n";
}
--EXPECT--
object(SplFixedArray)#1 (2) {
  [0]=>
  NULL
  [1]=>
  string(1) "b"
}
bool(false)
int(3)
0=a
1=b
2=c
Index invalid or out of range
