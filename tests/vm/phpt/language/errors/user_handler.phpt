--TEST--
A handler sees the levels it asked for, even under @, and may decline
--FILE--
<?php
set_error_handler(function ($level, $message, $file, $line, $variables) {
    echo "[$level] $message at $line, reporting ", error_reporting(), ", ", implode(",", array_keys($variables)), "\n";
    return $level != E_USER_WARNING;
}, E_ALL & ~E_USER_NOTICE);
function work($argument) {
    echo @$nothing;
    trigger_error("declined", E_USER_WARNING);
    trigger_error("not asked for");
    trigger_error("survived", E_USER_ERROR);
}
work(1);
restore_error_handler();
print_r(error_get_last());
error_clear_last();
var_dump(error_get_last());
trigger_error("fatal", E_USER_ERROR);
echo "unreachable";
--EXPECT--
[8] Undefined variable: nothing at 7, reporting 0, argument
[512] declined at 8, reporting 32767, argument

Warning: declined in test.php on line 8

Notice: not asked for in test.php on line 9
[256] survived at 10, reporting 32767, argument
Array
(
    [type] => 1024
    [message] => not asked for
    [file] => test.php
    [line] => 9
)
NULL

Fatal error: fatal in test.php on line 17
