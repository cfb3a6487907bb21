--TEST--
Only the first description of an exception has the previous ones
--FILE--
<?php
$e = new Exception("outer", 0, new Exception("inner"));
echo $e, "\n--\n", $e, "\n";
--EXPECT--
Exception: inner in test.php:2
Stack trace:
#0 {main}

Next Exception: outer in test.php:2
Stack trace:
#0 {main}
--
Exception: outer in test.php:2
Stack trace:
#0 {main}
