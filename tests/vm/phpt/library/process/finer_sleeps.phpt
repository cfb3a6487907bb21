--TEST--
time_nanosleep and time_sleep_until
--FILE--
<?php
var_dump(time_nanosleep(0, 1000), time_nanosleep(-1, 0), time_nanosleep(0, -1), time_nanosleep(0, 1000000000));
var_dump(time_sleep_until(1));
--EXPECT--

Warning: time_nanosleep(): The seconds value must be greater than 0 in test.php on line 2

Warning: time_nanosleep(): The nanoseconds value must be greater than 0 in test.php on line 2

Warning: time_nanosleep(): nanoseconds was not in the range 0 to 999 999 999 or seconds was negative in test.php on line 2
bool(true)
bool(false)
bool(false)
bool(false)

Warning: time_sleep_until(): Sleep until to time is less than current time in test.php on line 3
bool(false)
