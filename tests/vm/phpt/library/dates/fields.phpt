--TEST--
getdate, localtime and idate take a date apart in the default zone
--FILE--
<?php
date_default_timezone_set('Europe/Paris');
echo json_encode([getdate(1468000000), localtime(1468000000), localtime(0, true)]), "\n";
var_dump(idate('y', 1468000000), idate('z', 1468000000), @idate('D', 0));
?>
--EXPECT--
[{"seconds":40,"minutes":46,"hours":19,"mday":8,"wday":5,"mon":7,"year":2016,"yday":189,"weekday":"Friday","month":"July","0":1468000000},[40,46,19,8,6,116,5,189,1],{"tm_sec":0,"tm_min":0,"tm_hour":1,"tm_mday":1,"tm_mon":0,"tm_year":70,"tm_wday":4,"tm_yday":0,"tm_isdst":0}]
int(16)
int(189)
bool(false)
