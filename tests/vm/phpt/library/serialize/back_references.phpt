--TEST--
Objects and references that occur twice are written once, and are shared again when read
--FILE--
<?php
$object = new stdClass;
$object->self = $object;
$number = 1.5;
$text = serialize([$object, $object, &$number, &$number, 'k' => [true, null, -INF]]);
echo $text, "\n";
$copy = unserialize($text);
$copy[2] = 'changed';
var_dump($copy[0] === $copy[1]->self, $copy[3], $copy['k']);
--EXPECT--
a:5:{i:0;O:8:"stdClass":1:{s:4:"self";r:2;}i:1;r:2;i:2;d:1.5;i:3;R:5;s:1:"k";a:3:{i:0;b:1;i:1;N;i:2;d:-INF;}}
bool(true)
string(7) "changed"
array(3) {
  [0]=>
  bool(true)
  [1]=>
  NULL
  [2]=>
  float(-INF)
}
