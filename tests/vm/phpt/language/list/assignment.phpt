--TEST--
list() assigns from left to right, with gaps and nesting
--FILE--
<?php
list($a, , list($b, $c[], $c[])) = [1, 2, [3, 4, 5]];
echo $a, $b, implode(",", $c), "\n";
list($a, $b) = [$b, $a];
echo $a, $b, "\n";
$pair = ["x", "y"];
list($pair, $second) = $pair;
echo $pair, $second, "\n";
var_dump(list($first) = ["whole"], $first);
list($missing) = [];
list($fromNull) = null;
list($fromString) = "abc";
var_dump($missing, $fromNull, $fromString);
--EXPECT--
134,5
31
xy
array(1) {
  [0]=>
  string(5) "whole"
}
string(5) "whole"

Notice: Undefined offset: 0 in test.php on line 10
NULL
NULL
NULL
