--TEST--
Offsets on an object go to the methods of ArrayAccess
--FILE--
<?php
class Grid implements ArrayAccess {
    private $cells = [];
    function offsetExists($at) { echo "exists\n"; return isset($this->cells[$at]); }
    function offsetGet($at) { echo "get\n"; return $this->cells[$at]; }
    function offsetSet($at, $value) { var_dump($at); $this->cells[$at] = $value; }
    function offsetUnset($at) { echo "unset\n"; unset($this->cells[$at]); }
}
$grid = new Grid;
$key = str_repeat("k", 2);
$grid[] = 0;
$grid[$key] = [1];
$grid[$key][] = 2;
var_dump(empty($grid[$key]), $grid["none"] ?? "default", isset($grid[$key][1]));
unset($grid[$key]);
$plain = new stdClass;
$plain[0] = 1;
--EXPECT--
NULL
string(2) "kk"
get

Notice: Indirect modification of overloaded element of Grid has no effect in test.php on line 13
exists
get
exists
exists
get
bool(false)
string(7) "default"
bool(false)
unset

Fatal error: Uncaught Error: Cannot use object of type stdClass as array in test.php:17
Stack trace:
#0 {main}
  thrown in test.php on line 17
