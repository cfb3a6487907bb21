--TEST--
A clone shares values, keeps references and gets its own dynamic properties
--FILE--
<?php
class Pair {
    public $left = [1], $right;
    function __clone() { $this->left[] = 2; }
}
$pair = new Pair;
$outside = 1;
$pair->right = &$outside;
$pair->extra = "x" . $outside;
$twin = clone $pair;
$outside = 9;
$twin->extra .= "y";
var_dump($pair, $twin);
$plain = (object) ["a" => 1];
$copy = clone $plain;
$copy->a = 2;
echo $plain->a, $copy->a, "\n";
--EXPECT--
object(Pair)#1 (3) {
  ["left"]=>
  array(1) {
    [0]=>
    int(1)
  }
  ["right"]=>
  &int(9)
  ["extra"]=>
  string(2) "x1"
}
object(Pair)#2 (3) {
  ["left"]=>
  array(2) {
    [0]=>
    int(1)
    [1]=>
    int(2)
  }
  ["right"]=>
  &int(9)
  ["extra"]=>
  string(3) "x1y"
}
12
