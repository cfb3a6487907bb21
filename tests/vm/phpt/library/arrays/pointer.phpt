--TEST--
The internal pointer skips holes, and stays outside once it has left
--FILE--
<?php
$a = ['a', 'b', 'c', 'd'];
unset($a[1]);
var_dump(next($a), key($a), prev($a), prev($a), next($a), key($a), end($a));
echo json_encode(each($a)), json_encode(each($a)), "\n";
$a[] = 'late';
var_dump(current($a), reset($a));
$number = 1;
var_dump(each($number));
--EXPECT--
string(1) "c"
int(2)
string(1) "a"
bool(false)
bool(false)
NULL
string(1) "d"
{"1":"d","value":"d","0":3,"key":3}false
string(4) "late"
string(1) "a"

Warning: Variable passed to each() is not an array or object in test.php on line 9
NULL
