--TEST--
Formatting and making timestamps in UTC
--FILE--
<?php
$letters = 'd D j l S w N z W o F m M n t L y Y a A B g G h H i s u v I O P T e Z c r U \Y';
foreach ([0, 951782400, 1451649600, -86401, 400000000000] as $time) echo date($letters, $time), "\n";
echo gmdate(DATE_COOKIE, 1), ' ', date_default_timezone_get(), "\n";
var_dump(mktime(25, -1, 0, 14, 0, 99), gmmktime(0, 0, 0, 1, 1, 69), checkdate(2, 29, 1900), checkdate(2, 29, 2000));
var_dump(abs(microtime(true) - time()) < 9, preg_match('/^0\.\d{8} \d+$/', microtime()), array_keys(gettimeofday()));
--EXPECT--
01 Thu 1 Thursday st 4 4 0 01 1970 January 01 Jan 1 31 0 70 1970 am AM 041 12 0 12 00 00 00 000000 000 0 +0000 +00:00 UTC UTC 0 1970-01-01T00:00:00+00:00 Thu, 01 Jan 1970 00:00:00 +0000 0 Y
29 Tue 29 Tuesday th 2 2 59 09 2000 February 02 Feb 2 29 1 00 2000 am AM 041 12 0 12 00 00 00 000000 000 0 +0000 +00:00 UTC UTC 0 2000-02-29T00:00:00+00:00 Tue, 29 Feb 2000 00:00:00 +0000 951782400 Y
01 Fri 1 Friday st 5 5 0 53 2015 January 01 Jan 1 31 1 16 2016 pm PM 541 12 12 12 12 00 00 000000 000 0 +0000 +00:00 UTC UTC 0 2016-01-01T12:00:00+00:00 Fri, 01 Jan 2016 12:00:00 +0000 1451649600 Y
30 Tue 30 Tuesday th 2 2 363 01 1970 December 12 Dec 12 31 0 69 1969 pm PM 041 11 23 11 23 59 59 000000 000 0 +0000 +00:00 UTC UTC 0 1969-12-30T23:59:59+00:00 Tue, 30 Dec 1969 23:59:59 +0000 -86401 Y
30 Mon 30 Monday th 1 1 180 27 14645 June 06 Jun 6 30 0 45 14645 pm PM 671 3 15 03 15 06 40 000000 000 0 +0000 +00:00 UTC UTC 0 14645-06-30T15:06:40+00:00 Mon, 30 Jun 14645 15:06:40 +0000 400000000000 Y
Thursday, 01-Jan-1970 00:00:01 GMT UTC
int(949366740)
int(3124224000)
bool(false)
bool(true)
bool(true)
int(1)
array(4) {
  [0]=>
  string(3) "sec"
  [1]=>
  string(4) "usec"
  [2]=>
  string(11) "minuteswest"
  [3]=>
  string(7) "dsttime"
}
