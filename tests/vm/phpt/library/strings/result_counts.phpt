--TEST--
Which results are the argument itself, interned or new
--FILE--
<?php
$s = str_repeat("ab", 2);
$results = [trim($s), strtolower($s), substr($s, 0), str_replace("x", "y", $s), strtr($s, "a", "a"), implode([$s]), explode(",", $s)[0], ucfirst(""), substr($s, 4), chr(97)];
debug_zval_dump($results);
--EXPECT--
array(10) refcount(2){
  [0]=>
  string(4) "abab" refcount(6)
  [1]=>
  string(4) "abab" refcount(6)
  [2]=>
  string(4) "abab" refcount(1)
  [3]=>
  string(4) "abab" refcount(6)
  [4]=>
  string(4) "abab" refcount(1)
  [5]=>
  string(4) "abab" refcount(6)
  [6]=>
  string(4) "abab" refcount(6)
  [7]=>
  string(0) "" refcount(1)
  [8]=>
  string(0) "" refcount(1)
  [9]=>
  string(1) "a" refcount(1)
}
