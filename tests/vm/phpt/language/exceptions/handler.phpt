--TEST--
The newest exception handler gets what nothing catches
--FILE--
<?php
set_exception_handler(function () { echo "first\n"; });
set_exception_handler("no_such_function");
set_exception_handler(function ($e) { echo "second: ", $e->getMessage(), "\n"; throw new Error("from the handler"); });
set_exception_handler(function () { echo "third\n"; });
restore_exception_handler();
throw new Exception("lost");
--EXPECT--
Warning: set_exception_handler() expects the argument (no_such_function) to be a valid callback in test.php on line 3
second: lost

Fatal error: Uncaught Error: from the handler in test.php:4
Stack trace:
#0 [internal function]: {closure}(Object(Exception))
#1 {main}
  thrown in test.php on line 4
