--TEST--
Counting with strings, and their bits
--FILE--
<?php
foreach (["", "a", "Az", "zz", "Zz9", "a-z", "9.5", "1e2", null, true] as $s) {
    $up = $down = $s; $up++; $down--;
    var_dump($up, $down);
}
$s = "12";
var_dump($s | "abc", $s & "abc", $s ^ "AB", bin2hex(~$s), $s | 1);
--EXPECT--
string(1) "1"
int(-1)
string(1) "b"
string(1) "a"
string(2) "Ba"
string(2) "Az"
string(3) "aaa"
string(2) "zz"
string(4) "AAa0"
string(3) "Zz9"
string(3) "a-a"
string(3) "a-z"
float(10.5)
float(8.5)
float(101)
float(99)
int(1)
NULL
bool(true)
bool(true)
string(3) "qrc"
string(2) "!""
string(2) "pp"
string(4) "cecd"
int(13)
