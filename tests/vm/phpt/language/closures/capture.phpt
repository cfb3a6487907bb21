--TEST--
Variables are captured by value or by reference when the closure is made
--FILE--
<?php
$copied = 1; $shared = 1;
$f = function ($required, &$out, $optional = 0, ...$rest) use ($copied, &$shared, &$fresh, $missing) {
    static $calls = 0;
    $copied++; $shared++; $fresh = ++$calls;
    return $copied;
};
$copied = 50;
var_dump($f(0, $x), $f(0, $x), $shared, $fresh);
var_dump(clone $f);
--EXPECT--
Notice: Undefined variable: missing in test.php on line 3
int(2)
int(2)
int(3)
int(2)
object(Closure)#2 (2) {
  ["static"]=>
  array(5) {
    ["copied"]=>
    int(1)
    ["shared"]=>
    &int(3)
    ["fresh"]=>
    &int(2)
    ["missing"]=>
    NULL
    ["calls"]=>
    &int(2)
  }
  ["parameter"]=>
  array(4) {
    ["$required"]=>
    string(10) "<required>"
    ["&$out"]=>
    string(10) "<required>"
    ["$optional"]=>
    string(10) "<optional>"
    ["$rest"]=>
    string(10) "<optional>"
  }
}
