--TEST--
A parse error in eval can be caught, and a compile error cannot
--FILE--
<?php
try { eval("\necho 1 +;"); } catch (ParseError $e) { echo $e->getLine(), " ", $e->getFile(), "\n"; }
var_dump(eval(""), eval("return 1;"), eval("?>text\n"));
register_shutdown_function(function () { echo eval('return "compiles again";'); });
try { eval("class A { function m() {\n break; } }"); } catch (Error $e) { echo "caught"; }
--EXPECT--
2 test.php(2) : eval()'d code
text
bool(false)
int(1)
NULL

Fatal error: 'break' not in the 'loop' or 'switch' context in test.php(5) : eval()'d code on line 2
compiles again
