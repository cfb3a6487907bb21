--TEST--
Four ways to show a value
--FILE--
<?php
class Point { public $x = 1.0; protected $y = [true, null]; private $z = "it's"; }
$shared = 1; $value = ["p" => new Point, 5 => &$shared];
var_dump($value); print_r($value); var_export($value); debug_zval_dump($value);
$loop = new stdClass; $loop->self = $loop; $ring = [1]; $ring[] = &$ring;
var_dump($loop, $ring); print_r($loop); print_r($ring); var_export($loop);
--EXPECT--
array(2) {
  ["p"]=>
  object(Point)#1 (3) {
    ["x"]=>
    float(1)
    ["y":protected]=>
    array(2) {
      [0]=>
      bool(true)
      [1]=>
      NULL
    }
    ["z":"Point":private]=>
    string(4) "it's"
  }
  [5]=>
  &int(1)
}
Array
(
    [p] => Point Object
        (
            [x] => 1
            [y:protected] => Array
                (
                    [0] => 1
                    [1] => 
                )

            [z:Point:private] => it's
        )

    [5] => 1
)
array (
  'p' => 
  Point::__set_state(array(
     'x' => 1.0,
     'y' => 
    array (
      0 => true,
      1 => NULL,
    ),
     'z' => 'it\'s',
  )),
  5 => 1,
)array(2) refcount(2){
  ["p"]=>
  object(Point)#1 (3) refcount(1){
    ["x"]=>
    float(1)
    ["y":protected]=>
    array(2) refcount(2){
      [0]=>
      bool(true)
      [1]=>
      NULL
    }
    ["z":"Point":private]=>
    string(4) "it's" refcount(2)
  }
  [5]=>
  &int(1)
}
object(stdClass)#2 (1) {
  ["self"]=>
  *RECURSION*
}
array(2) {
  [0]=>
  int(1)
  [1]=>
  &array(2) {
    [0]=>
    int(1)
    [1]=>
    *RECURSION*
  }
}
stdClass Object
(
    [self] => stdClass Object
 *RECURSION*
)
Array
(
    [0] => 1
    [1] => Array
 *RECURSION*
)

Warning: var_export does not handle circular references in test.php on line 6
stdClass::__set_state(array(
   'self' => NULL,
))
