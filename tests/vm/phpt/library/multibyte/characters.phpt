--TEST--
Counting, cutting, finding and recasing characters
--FILE--
<?php
$s = 'Größe 中文 ΟΔΟΣ😀';
var_dump(mb_strlen($s), mb_strlen($s, '8bit'), mb_strwidth($s), mb_strtoupper($s), mb_strtolower($s));
var_dump(mb_substr($s, 2, 6), mb_substr($s, -3, -1), mb_substr($s, 99), mb_strpos($s, '文'), mb_strpos($s, 'G', 1));
var_dump(mb_strpos($s, ''), mb_strpos($s, 'a', 99), mb_strlen($s, 'unheard-of'));
var_dump(mb_check_encoding("\xe4\xb8"), mb_check_encoding($s), mb_strlen("a\xe4b"), mb_strtoupper("a\xffb"));
var_dump(mb_internal_encoding('gbk'), mb_internal_encoding(), bin2hex(mb_substr("a\xd6\xd0\xce\xc4", 1, 1)));
--EXPECT--
int(14)
int(27)
int(16)
string(27) "GRÖßE 中文 ΟΔΟΣ😀"
string(27) "größe 中文 οδοσ😀"
string(12) "öße 中文"
string(4) "ΟΣ"
string(0) ""
int(7)
bool(false)

Warning: mb_strpos(): Empty delimiter in test.php on line 5

Warning: mb_strpos(): Offset not contained in string in test.php on line 5

Warning: mb_strlen(): Unknown encoding "unheard-of" in test.php on line 5
bool(false)
bool(false)
bool(false)
bool(false)
bool(true)
int(2)
string(3) "A?B"
bool(true)
string(5) "CP936"
string(4) "d6d0"
