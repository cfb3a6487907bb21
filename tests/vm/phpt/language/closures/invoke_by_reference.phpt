--TEST--
__invoke passes on a returned reference, and shows in a backtrace
--FILE--
<?php
$same = function &(&$value) { debug_print_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS); return $value; };
$alias = &$same->__invoke($original);
$alias = 5;
var_dump($original);
--EXPECT--
#0  {closure}()
#1  Closure->__invoke() called at [test.php:3]
int(5)
