--TEST--
An exception thrown while another is pending takes it as its previous
--FILE--
<?php
class Sore { function __destruct() { throw new LogicException("destructor"); } }
function work() { $sore = new Sore; try { throw new Exception("first"); } finally { throw new Error("finally"); } }
try { work(); } catch (Throwable $e) { for (; $e; $e = $e->getPrevious()) echo get_class($e), ": ", $e->getMessage(), "\n"; }
throw new RuntimeException("outer", 3, new TypeError(""));
--EXPECT--
LogicException: destructor
Error: finally
Exception: first

Fatal error: Uncaught TypeError in test.php:5
Stack trace:
#0 {main}

Next RuntimeException: outer in test.php:5
Stack trace:
#0 {main}
  thrown in test.php on line 5
