--TEST--
A method that cannot be static is refused as a callable by throwing
--FILE--
<?php
function accept(callable $callback) { echo "accepted\n"; }
class Plain { function method() {} }
accept("Plain::method");
try { register_shutdown_function("Exception::getMessage"); } catch (Error $e) { echo $e->getMessage(), "\n"; }
--EXPECT--
Deprecated: Non-static method Plain::method() should not be called statically in test.php on line 2
accepted
Non-static method Exception::getMessage() cannot be called statically

Fatal error: Non-static method Exception::getMessage() cannot be called statically in Unknown on line 0
