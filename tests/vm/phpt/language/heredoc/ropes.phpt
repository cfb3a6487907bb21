--TEST--
Strings of one, two and many parts, and a rope that an exception cuts short
--FILE--
<?php
class Bomb { function go() { throw new Exception("cut"); } }
$n = 1;
$bomb = new Bomb;
var_dump("$n", "$n$n", "<$n>", "{$n}a{$n}b{$n}");
$names = ["1-1" => "nested"];
echo "a $n {$names["$n-$n"]} z\n";
try { echo "a $n b {$bomb->go()} c"; } catch (Exception $e) { echo $e->getMessage(), "\n"; }
--EXPECT--
string(1) "1"
string(2) "11"
string(3) "<1>"
string(5) "1a1b1"
a 1 nested z
cut
