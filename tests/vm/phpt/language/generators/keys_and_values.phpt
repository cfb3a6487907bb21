--TEST--
Automatic keys go on from the largest integer key
--FILE--
<?php
function mixed() { yield "a"; yield 10 => "b"; yield "c"; yield "k" => "d"; yield 3 => "e"; yield "f"; yield [1] => 2; }
foreach (mixed() as $key => $value) echo json_encode($key), " => $value\n";
$done = mixed();
foreach ($done as $_);
var_dump($done->valid(), $done->key(), $done->current(), $done->send(1));
--EXPECT--
0 => a
10 => b
11 => c
"k" => d
3 => e
12 => f
[1] => 2
bool(false)
NULL
NULL
NULL
