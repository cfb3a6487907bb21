--TEST--
SORT_FLAG_CASE compares only the first value's length, unless both are strings
--FILE--
<?php
foreach (['sort', 'rsort', 'asort'] as $sort) {
    $values = [1, 100, 'B', 10, '1a', 'a', null];
    $sort($values, SORT_STRING | SORT_FLAG_CASE);
    echo json_encode($values), "\n";
}
echo json_encode(array_unique([1, 10, 100, 2], SORT_STRING | SORT_FLAG_CASE)), "\n";
$keys = ['ab' => 0, 'A' => 0, 2 => 0, 'aA' => 0];
ksort($keys, SORT_STRING | SORT_FLAG_CASE);
echo json_encode($keys), "\n";
--EXPECT--
[null,1,10,100,"1a","a","B"]
["B","a","1a",100,10,1,null]
{"6":null,"0":1,"3":10,"1":100,"4":"1a","5":"a","2":"B"}
{"0":1,"3":2}
{"2":0,"A":0,"aA":0,"ab":0}
