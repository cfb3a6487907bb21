--TEST--
Digests, base64 and packing
--FILE--
<?php
foreach (["md5", "sha1", "sha256", "crc32", "crc32b", "adler32", "fnv1a32", "fnv164", "joaat", "none"] as $algo) var_dump(hash($algo, "abc"));
var_dump(crc32("abc"), hash_equals("a", "a"), base64_encode("ab"), base64_decode("YW*I"), base64_decode("YW*I", true), hex2bin("616"));
var_dump(bin2hex($packed = pack("nvc2A3Z3H3x@16Jf", 1, 2, -1, 65, "a", "bcd", "f0a", 3, 1.5)));
echo json_encode(unpack("nbig/vlittle/c2c/A3a/Z3z/H3h/@16/Jq/ff", $packed)), "\n";
var_dump(unpack("N", "ab"), pack("y"));
--EXPECT--
string(32) "900150983cd24fb0d6963f7d28e17f72"
string(40) "a9993e364706816aba3e25717850c26c9cd0d89d"
string(64) "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
string(8) "73bb8c64"
string(8) "352441c2"
string(8) "024d0127"
string(8) "1a47e90b"
string(16) "d8dcca186bafadcb"
string(8) "ed131f5b"

Warning: hash(): Unknown hashing algorithm: none in test.php on line 2
bool(false)

Warning: hex2bin(): Hexadecimal input string must have an even length in test.php on line 3
int(891568578)
bool(true)
string(4) "YWI="
string(2) "ab"
bool(false)
bool(false)
string(56) "00010200ff41612020626300f0a0000000000000000000030000c03f"
{"big":1,"little":2,"c1":-1,"c2":65,"a":"a","z":"bc","h":"f0a","q":3,"f":1.5}

Warning: unpack(): Type N: not enough input, need 4, have 2 in test.php on line 6

Warning: pack(): Type y: unknown format code in test.php on line 6
bool(false)
bool(false)
