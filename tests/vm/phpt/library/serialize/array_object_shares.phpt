--TEST--
An unserialized ArrayObject holds the very array that it refers back to
--FILE--
<?php
var_dump(unserialize('a:2:{i:0;i:7;i:1;C:11:"ArrayObject":19:{x:i:0;r:1;;m:a:0:{}}}'));
?>
--EXPECT--
array(2) {
  [0]=>
  int(7)
  [1]=>
  object(ArrayObject)#1 (1) {
    ["storage":"ArrayObject":private]=>
    array(2) {
      [0]=>
      int(7)
      [1]=>
      *RECURSION*
    }
  }
}
