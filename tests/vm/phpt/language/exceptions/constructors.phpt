--TEST--
The arguments of Exception and ErrorException
--FILE--
<?php
$e = new ErrorException(12, "34", E_NOTICE, "other.php");
var_dump($e->getMessage(), $e->getCode(), $e->getSeverity(), $e->getFile(), $e->getLine());
class Preset extends Exception { protected $message = "preset"; protected $code = 9; }
var_dump((new Preset)->getMessage(), (new Preset("own", 0))->getCode());
foreach ([[[]], ["", "x"], ["", 0, new stdClass], ["", 0, null, 4]] as $arguments) {
    try { new Preset(...$arguments); } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
class Pretender implements Throwable {}
--EXPECT--
string(2) "12"
int(34)
int(8)
string(9) "other.php"
int(0)
string(6) "preset"
int(9)
Wrong parameters for Preset([string $message [, long $code [, Throwable $previous = NULL]]])
Wrong parameters for Preset([string $message [, long $code [, Throwable $previous = NULL]]])
Wrong parameters for Preset([string $message [, long $code [, Throwable $previous = NULL]]])
Wrong parameters for Preset([string $message [, long $code [, Throwable $previous = NULL]]])

Fatal error: Class Pretender cannot implement interface Throwable, extend Exception or Error instead in test.php on line 9
