--TEST--
A huge result ends in the memory error at once
--FILE--
<?php
register_shutdown_function(function () { echo substr(error_get_last()["message"], 0, 48); });
@str_repeat("x", 1 << 40);
--EXPECT--
Allowed memory size of 134217728 bytes exhausted
