--TEST--
hash_hmac pads a short key and hashes a long one
--FILE--
<?php
foreach (['md5', 'sha256', 'sha512', 'crc32b'] as $algo) {
    var_dump(in_array($algo, hash_algos()));
    echo hash_hmac($algo, 'text', 'key'), "\n", hash_hmac($algo, 'text', str_repeat('k', 100)), "\n";
}
?>
--EXPECT--
bool(true)
d0ca6177c61c975fd2f8c07d8c6528c6
1d8a9ace3e176e5484a5e97856648dc9
bool(true)
6afa9046a9579cad143a384c1b564b9a250d27d6f6a63f9f20bf3a7594c9e2c6
5964a5c58b736800917a8e85cf03892e9ab8a997a15175b1d876119624a9b699
bool(true)
b585312acdd38ec13f13bb4cba35a75473f32b6ae4a0303926815bd43d7a2631516b2b031f34d89eda853e948d5057de54a880c16697242dbe6a1ad994bc4e5d
360eb651805e1c467f78cb601454d74ffe3c852b54188925989fb3b2452c3c8d6442adab00520103e0bb19d700ee463d64d0425d74f5962237dfc67486c29c5a
bool(true)
525f5483
df66342e
