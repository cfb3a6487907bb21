--TEST--
joaat is mixed after each piece that PHP feeds it
--FILE--
<?php
echo hash('joaat', 'data'), " ", hash_hmac('joaat', 'data', 'key'), " ", hash_hmac('joaat', '', 'a long key'), "\n";
foreach ([0, 1024, 3000] as $size) {
    file_put_contents('hashed', str_repeat('x', $size));
    echo hash_file('joaat', 'hashed'), "\n";
}
unlink('hashed');
--EXPECT--
5eb5e655 b415aa37 4c05ab73
00000000
8b044308
19fe2219
