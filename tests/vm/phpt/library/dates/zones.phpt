--TEST--
Time zones, with the hours that clocks skip and repeat
--INI--
date.timezone=Asia/Tokyo
--FILE--
<?php
echo date('c T', 0), "\n";
foreach ([['America/New_York', 13, 11, 6], ['europe/berlin', 27, 10, 30]] as list($zone, $spring, $month, $autumn)) {
    date_default_timezone_set($zone);
    foreach ([1, 2, 3] as $hour) {
        echo date('c I T e | ', mktime($hour, 30, 0, 3, $spring, 2016)), date("c\n", mktime($hour, 30, 0, $month, $autumn, 2016));
    }
}
var_dump(date_default_timezone_set('Mars/Olympus'), date_default_timezone_set('../UTC'));
--EXPECT--
1970-01-01T09:00:00+09:00 JST
2016-03-13T01:30:00-05:00 0 EST America/New_York | 2016-11-06T01:30:00-04:00
2016-03-13T03:30:00-04:00 1 EDT America/New_York | 2016-11-06T02:30:00-05:00
2016-03-13T03:30:00-04:00 1 EDT America/New_York | 2016-11-06T03:30:00-05:00
2016-03-27T01:30:00+01:00 0 CET europe/berlin | 2016-10-30T01:30:00+02:00
2016-03-27T03:30:00+02:00 1 CEST europe/berlin | 2016-10-30T02:30:00+01:00
2016-03-27T03:30:00+02:00 1 CEST europe/berlin | 2016-10-30T03:30:00+01:00

Notice: date_default_timezone_set(): Timezone ID 'Mars/Olympus' is invalid in test.php on line 9

Notice: date_default_timezone_set(): Timezone ID '../UTC' is invalid in test.php on line 9
bool(false)
bool(false)
