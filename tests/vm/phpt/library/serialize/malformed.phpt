--TEST--
Malformed data is reported with PHP's offset
--FILE--
<?php
$texts = ['x', 'i:1', 's:5:"ab";', 's:1:"ab";', 'a:2:{i:0;i:1;}', 'a:1:{d:1.5;i:1;}', 'R:1;', 'O:3:"a-b":0:{}',
    'C:8:"stdClass":9:{}', 'O:11:"ArrayObject":0:{}', 'S:2:"\41\4";', 'S:2:"\41b";', 'a:1:{i:0;i:1;'];
foreach ($texts as $text) var_dump(unserialize($text));
--EXPECT--
Notice: unserialize(): Error at offset 0 of 1 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 0 of 3 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 2 of 9 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 6 of 9 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Unexpected end of serialized data in test.php on line 4

Notice: unserialize(): Error at offset 13 of 14 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 11 of 16 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 4 of 4 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 6 of 14 bytes in test.php on line 4
bool(false)

Warning: Insufficient data for unserializing - 9 required, 1 present in test.php on line 4

Notice: unserialize(): Error at offset 18 of 19 bytes in test.php on line 4
bool(false)

Warning: Erroneous data format for unserializing 'ArrayObject' in test.php on line 4

Notice: unserialize(): Error at offset 22 of 23 bytes in test.php on line 4
bool(false)

Notice: unserialize(): Error at offset 0 of 12 bytes in test.php on line 4
bool(false)
string(2) "Ab"

Notice: unserialize(): Error at offset 14 of 13 bytes in test.php on line 4
bool(false)
