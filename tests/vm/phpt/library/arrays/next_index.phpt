--TEST--
The next free index after removing, filling and splicing
--FILE--
<?php
function show($a) { $a[] = 'new'; echo json_encode($a), "\n"; }
$a = [5 => 'a', 9 => 'b'];
array_pop($a);
show($a);
$a = [5 => 'a', 'k' => 'b', 9 => 'c'];
array_shift($a);
show($a);
array_unshift($a, 'x', 'y');
show($a);
show(array_splice($a, 1, 2, ['p', 'q', 'r']));
show($a);
show(array_fill(-3, 3, 0));
show(array_fill(2, 3, 0));
show(array_pad(['k' => 1, 7 => 2], -4, 0));
show(array_unique([1, 2, 1]));
show(array_slice([5 => 1, 'k' => 2, 3], -2, null, true));
$a = [PHP_INT_MAX => 1];
var_dump(array_push($a, 2));
--EXPECT--
{"5":"a","9":"new"}
{"k":"b","0":"c","1":"new"}
{"0":"x","1":"y","k":"b","2":"c","3":"new"}
{"0":"y","k":"b","1":"new"}
["x","p","q","r","c","new"]
{"-3":0,"0":0,"1":0,"2":"new"}
{"2":0,"3":0,"4":0,"5":"new"}
{"0":0,"1":0,"k":1,"2":2,"3":"new"}
{"0":1,"1":2,"3":"new"}
{"k":2,"6":3,"7":"new"}

Warning: array_push(): Cannot add element to the array as the next element is already occupied in test.php on line 19
bool(false)
