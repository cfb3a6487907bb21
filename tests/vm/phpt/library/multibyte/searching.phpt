--TEST--
Searching counts characters, and converting changes their bytes
--FILE--
<?php
$text = 'Éa été, ÉTÉ';
echo json_encode([
    mb_stripos($text, 'éT'), mb_strrpos($text, 'é'), mb_strrpos($text, 'É', -2),
    mb_strrpos($text, 'é', 'UTF-8'), mb_strripos($text, 'ét'), mb_strrpos($text, 'z'),
    mb_strstr($text, 'té'), mb_stristr($text, 'ÉT', true), mb_strrchr($text, 'É'),
    mb_substr_count($text, 'é'), mb_convert_case("l'été à 1a.b", MB_CASE_TITLE),
], JSON_UNESCAPED_UNICODE), "\n";
echo bin2hex(mb_convert_encoding('é日', 'ISO-8859-1', 'UTF-8')), "\n";
echo mb_convert_encoding("\xe9t\xe9", 'UTF-8', ['UTF-8', 'ISO-8859-1']), "\n";
var_dump(mb_detect_encoding('a'), mb_detect_encoding('é'), mb_detect_encoding("\xe9a", 'UTF-8', true));
?>
--EXPECT--
[3,5,8,5,8,false,"té, ÉTÉ","Éa ","É",2,"L'été À 1A.b"]
e93f
été
string(5) "ASCII"
string(5) "UTF-8"
bool(false)
