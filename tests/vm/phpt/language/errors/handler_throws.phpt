--TEST--
A handler can turn a warning into an exception
--FILE--
<?php
set_error_handler(function ($level, $message, $file, $line) { throw new ErrorException($message, 0, $level, $file, $line); });
try { $ratio = 1 / 0; } catch (ErrorException $e) { echo $e->getMessage(), " ", $e->getSeverity(), "\n"; }
try { strpos(); } catch (ErrorException $e) { print_r(array_column($e->getTrace(), "function")); }
--EXPECT--
Division by zero 2
Array
(
    [0] => {closure}
    [1] => strpos
)
