--TEST--
A closure has __invoke, and no properties
--FILE--
<?php
$double = function (&$n) { $n *= 2; return "done"; };
$n = 2;
echo $double->__invoke($n), " $n\n";
call_user_func_array([$double, "__invoke"], [&$n]);
var_dump($n, $double == clone $double, property_exists($double, "x"));
try { $double->x = 1; } catch (Error $e) { echo $e->getMessage(), "\n"; }
try { new Closure; } catch (Error $e) { echo $e->getMessage(), "\n"; }
--EXPECT--
done 4
int(8)
bool(false)
bool(false)
Closure object cannot have properties
Instantiation of 'Closure' is not allowed
