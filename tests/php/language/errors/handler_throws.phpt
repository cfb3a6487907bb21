--TEST--
A handler can turn a warning into an exception
--FILE--
<?php
set_error_handler(function ($level, $message, $file, $line) { throw new ErrorException($message, 0, $level, $file, $line); });
try { $ratio = 1 / 0; } catch (ErrorException $e) { echo $e->getMessage(), " ", $e->getSeverity(), "\n"; }
try { strpos(); } catch (ErrorException $e) { echo $e->getTraceAsString(), "\n"; }
--EXPECT--
Division by zero 2
#0 [internal function]: {closure}(2, 'strpos() expect...', '/tmp/tmppxve0_6...', 4, Array)
#1 test.php(4): strpos()
#2 {main}
