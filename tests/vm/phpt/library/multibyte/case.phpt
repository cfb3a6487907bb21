--TEST--
Case follows Unicode 8, and Turkish in ISO-8859-9
--FILE--
<?php
foreach (["\u{26a}\u{29d}", "\u{10d0}\u{1c90}", "\u{13a0}\u{ab70}", "\u{1e900}\u{1e922}", "\u{1f600}a b\u{1f600}C", "\u{345}A"] as $text)
    echo json_encode([mb_strtoupper($text), mb_strtolower($text), mb_convert_case($text, MB_CASE_TITLE)]), "\n";
foreach ([MB_CASE_UPPER, MB_CASE_LOWER, MB_CASE_TITLE] as $mode)
    echo bin2hex(mb_convert_case("iI Ii \xfd\xdd", $mode, 'ISO-8859-9')), "\n";
--EXPECT--
["\u026a\ua7b2","\u026a\u029d","\u026a\u029d"]
["\u10d0\u1c90","\u10d0\u1c90","\u10d0\u1c90"]
["\u13a0\u13a0","\uab70\uab70","\u13a0\uab70"]
["\ud83a\udd00\ud83a\udd22","\ud83a\udd00\ud83a\udd22","\ud83a\udd00\ud83a\udd22"]
["\ud83d\ude00A B\ud83d\ude00C","\ud83d\ude00a b\ud83d\ude00c","\ud83d\ude00a B\ud83d\ude00c"]
["\u0345A","\u0345a","\u0399a"]
dd492049dd2049dd
69fd20fd6920fd69
49fd204969204969
