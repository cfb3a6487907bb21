--TEST--
A trace shows every generator that is yielding from the running one
--FILE--
<?php
function third($n) { yield 1; throw new Exception("deep"); }
function second($n) { yield from third($n + 1); }
function first($n) { yield from second($n + 1); }
foreach (first(1) as $value) echo $value, "\n";
--EXPECT--
1

Fatal error: Uncaught Exception: deep in test.php:2
Stack trace:
#0 test.php(3): third(3)
#1 test.php(4): second(2)
#2 test.php(5): first(1)
#3 {main}
  thrown in test.php on line 2
