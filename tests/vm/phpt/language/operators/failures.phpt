--TEST--
Division by zero, negative shifts and arrays in arithmetic
--FILE--
<?php
$zero = 0; $list = [1];
var_dump(1 / $zero, -1 / $zero, $zero / $zero, 1 << 64 + $zero, -8 >> 64 + $zero);
try { 1 % $zero; } catch (DivisionByZeroError $e) { echo $e->getMessage(), "\n"; }
try { 1 << $zero - 1; } catch (ArithmeticError $e) { echo $e->getMessage(), "\n"; }
try { $list - 1; } catch (Error $e) { echo $e->getMessage(), "\n"; }
try { ~$list; } catch (Error $e) { echo $e->getMessage(), "\n"; }
var_dump($list + [5, 6], $list ** 2, 2 ** $list);
--EXPECT--
Warning: Division by zero in test.php on line 3

Warning: Division by zero in test.php on line 3

Warning: Division by zero in test.php on line 3
float(INF)
float(-INF)
float(NAN)
int(0)
int(-1)
Modulo by zero
Bit shift by negative number
Unsupported operand types
Unsupported operand types
array(2) {
  [0]=>
  int(1)
  [1]=>
  int(6)
}
int(0)
int(1)
