--TEST--
How each kind of argument appears in a trace
--FILE--
<?php
class Shop { static function open(...$things) { (new Shop)->sell(); } function sell() { array_map(function () { throw new Exception; }, [1]); } }
try { Shop::open(null, true, 1.5, 1e25, "a string that is too long", "tab\there\x01", [1], new Shop, STDIN); }
catch (Exception $e) { echo $e->getTraceAsString(), "\n"; print_r(array_keys($e->getTrace()[2])); }
--EXPECT--
#0 [internal function]: Shop->{closure}(1)
#1 test.php(2): array_map(Object(Closure), Array)
#2 test.php(2): Shop->sell()
#3 test.php(3): Shop::open(NULL, true, 1.5, 1E+25, 'a string that i...', 'tab\there\x01', Array, Object(Shop), Resource id #1)
#4 {main}
Array
(
    [0] => file
    [1] => line
    [2] => function
    [3] => class
    [4] => type
    [5] => args
)
