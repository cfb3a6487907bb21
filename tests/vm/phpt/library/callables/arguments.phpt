--TEST--
func_get_args gives the current values of the arguments
--FILE--
<?php
function show($a, $b = 2) { $a = "changed"; unset($b); var_dump(func_num_args(), func_get_args(), func_get_arg(2), func_get_arg(3)); }
show(1, 2, 3);
var_dump(func_num_args(), func_get_args());
$add = create_function('$a, $b', 'return $a + $b;');
var_dump(bin2hex($add[0]), substr($add, 1), $add(1, 2), get_defined_functions()["user"], function_exists("\\SHOW"));
--EXPECT--
Warning: func_get_arg():  Argument 3 not passed to function in test.php on line 2
int(3)
array(2) {
  [0]=>
  string(7) "changed"
  [2]=>
  int(3)
}
int(3)
bool(false)

Warning: func_num_args():  Called from the global scope - no function context in test.php on line 4

Warning: func_get_args():  Called from the global scope - no function context in test.php on line 4
int(-1)
bool(false)
string(2) "00"
string(8) "lambda_1"
int(3)
array(1) {
  [0]=>
  string(4) "show"
}
bool(true)
