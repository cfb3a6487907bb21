--TEST--
register_argc_argv can be off
--INI--
register_argc_argv=0
--FILE--
<?php
var_dump(isset($argv), isset($_SERVER['argc']), $_SERVER['PHP_SELF']);
--EXPECT--
bool(false)
bool(false)
string(8) "test.php"
