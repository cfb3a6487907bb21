--TEST--
A seed gives PHP 7.0's numbers
--FILE--
<?php
foreach ([0, 42, -1] as $seed) {
    srand($seed); mt_srand($seed);
    for ($i = 0; $i < 700; $i++) mt_rand();
    echo rand(), " ", rand(1, 6), " ", mt_rand(), " ", mt_rand(-100, 100), " ", str_shuffle("abcdef"), "\n";
}
var_dump(mt_rand(2, 1), random_int(5, 5), strlen(random_bytes(3)), lcg_value() < 1);
--EXPECT--
1804289383 3 1386351536 -5 bcafde
71876166 2 489240875 0 fbdace
254925627 4 58701937 33 efcadb

Warning: mt_rand(): max(1) is smaller than min(2) in test.php on line 7
bool(false)
int(5)
int(3)
bool(true)
