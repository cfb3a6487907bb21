--TEST--
Calls run before the fetches that write, and a variable is read before it changes
--FILE--
<?php
function say($n) { echo $n; return $n; }
$a[say(1)][say(2)] = say(3);
$b = [0];
$b[0] = $b;
$i = 1;
$c[$i] = $i++;
echo "\n", json_encode([$a, $b, $c, say(1) > say(2)]);
--EXPECT--
123
12[{"1":{"2":3}},[[0]],{"2":1},false]
