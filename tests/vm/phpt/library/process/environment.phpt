--TEST--
The environment, ids and waiting
--FILE--
<?php
var_dump(getenv('ZDBG_NONE'), putenv('ZDBG_NONE=a=b'), getenv('ZDBG_NONE'), putenv('ZDBG_NONE'), getenv('ZDBG_NONE'), putenv('='));
var_dump(getmypid() > 0, strlen(uniqid('p')), strlen(uniqid('', true)), uniqid() !== uniqid());
var_dump(sleep(0), usleep(1000), sleep(-1), usleep(-1));
--EXPECT--
Warning: putenv(): Invalid parameter syntax in test.php on line 2
bool(false)
bool(true)
string(3) "a=b"
bool(true)
bool(false)
bool(false)
bool(true)
int(14)
int(23)
bool(true)

Warning: sleep(): Number of seconds must be greater than or equal to 0 in test.php on line 4

Warning: usleep(): Number of microseconds must be greater than or equal to 0 in test.php on line 4
int(0)
NULL
bool(false)
bool(false)
