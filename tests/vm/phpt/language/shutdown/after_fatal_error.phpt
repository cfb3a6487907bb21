--TEST--
After a fatal error shutdown functions run, but destructors do not
--FILE--
<?php
class Noisy { function __destruct() { echo "destructor\n"; } }
$object = new Noisy;
register_shutdown_function(function () { echo error_get_last()["message"], "\n"; exit; });
register_shutdown_function(function () { echo "skipped after exit\n"; });
require "nowhere.php";
--EXPECT--
Warning: require(nowhere.php): failed to open stream: No such file or directory in test.php on line 6

Fatal error: require(): Failed opening required 'nowhere.php' (include_path='.:') in test.php on line 6
require(): Failed opening required 'nowhere.php' (include_path='.:')
