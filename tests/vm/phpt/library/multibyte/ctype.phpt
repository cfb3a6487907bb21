--TEST--
Character classes of strings and integers
--FILE--
<?php
foreach (['alnum', 'alpha', 'cntrl', 'digit', 'graph', 'lower', 'print', 'punct', 'space', 'upper', 'xdigit'] as $class) {
    foreach (['abc', 'AF', '12', ' ', "\n", '!', '', "\xe9", 65, 256, -200, 1.0, null] as $value) echo (int) ("ctype_$class")($value);
    echo " $class\n";
}
--EXPECT--
1110000011000 alnum
1100000010000 alpha
0000100000000 cntrl
0010000001000 digit
1110010011100 graph
1000000000000 lower
1111010011100 print
0000010000000 punct
0001100000000 space
0100000010000 upper
1110000011000 xdigit
