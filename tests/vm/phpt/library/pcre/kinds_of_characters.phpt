--TEST--
Classes, properties and word boundaries mean what they do in PCRE 8
--FILE--
<?php
function show($pattern, ...$subjects) {
    echo $pattern;
    foreach ($subjects as $subject) {
        preg_match_all($pattern, $subject, $found);
        echo " ", json_encode($found[0]);
    }
    echo "\n";
}
// A script is the character's own, not one that it is also used with.
show('/\p{Han}+/u', "中文。");
show('/[^\p{Katakana}\p{Greek}]/u', "カーα\u{342}");
// Marks and connectors are not part of a word.
foreach (['/\w+/u', '/\W/u', '/[^\W\d]+/u', '/[[:word:]-]+/u', '/\b./u', '/\B./u', '/.[[:>:]]/u'] as $p)
    show($p, "ne\u{301}e a\u{203f}b_1", "née");
show('/[[:xdigit:]]/u', "a\u{ff11}");
show('/[[:^xdigit:]]/u', "a\u{ff11}");
// /i widens the POSIX classes, and not the properties.
foreach (['/\p{Lu}/iu', '/(?i)\P{Ll}/', '/[\p{Lu}b]/iu', '/[^\p{Ll}B]/iu', '/[[:upper:]]/iu'] as $p)
    show($p, "aAbB1");
// Unicode 7
foreach (['/\p{So}/u', '/\p{Cn}/u', '/[^\p{L}]/u', '/\w/u', '/\p{Lo}/u', '/[\p{M}\p{Any}]/u'] as $p)
    show($p, "\u{1f600}\u{1f970}\u{1e900}\u{10d0}");
show('/\X/u', "\u{1f468}\u{200d}\u{1f469}\u{1f3fd}", "\u{1f1e9}\u{1f1ea}\u{1f1eb}\u{1f1f7}", "क्षि\r\n가\u{11a8}");
--EXPECT--
/\p{Han}+/u ["\u4e2d\u6587"]
/[^\p{Katakana}\p{Greek}]/u ["\u30fc","\u0342"]
/\w+/u ["ne","e","a","b_1"] ["n\u00e9e"]
/\W/u ["\u0301"," ","\u203f"] []
/[^\W\d]+/u ["ne","e","a","b_"] ["n\u00e9e"]
/[[:word:]-]+/u ["ne","e","a","b_1"] ["n\u00e9e"]
/\b./u ["n","\u0301","e"," ","a","\u203f","b"] ["n"]
/\B./u ["e","_","1"] ["\u00e9","e"]
/.[[:>:]]/u ["e","e","a","1"] ["e"]
/[[:xdigit:]]/u ["a"]
/[[:^xdigit:]]/u ["\uff11"]
/\p{Lu}/iu ["A","B"]
/(?i)\P{Ll}/ ["A","B","1"]
/[\p{Lu}b]/iu ["A","b","B"]
/[^\p{Ll}B]/iu ["A","1"]
/[[:upper:]]/iu ["a","A","b","B"]
/\p{So}/u ["\ud83d\ude00"]
/\p{Cn}/u ["\ud83e\udd70","\ud83a\udd00"]
/[^\p{L}]/u ["\ud83d\ude00","\ud83e\udd70","\ud83a\udd00"]
/\w/u ["\u10d0"]
/\p{Lo}/u ["\u10d0"]
/[\p{M}\p{Any}]/u ["\ud83d\ude00","\ud83e\udd70","\ud83a\udd00","\u10d0"]
/\X/u ["\ud83d\udc68\u200d","\ud83d\udc69","\ud83c\udffd"] ["\ud83c\udde9\ud83c\uddea\ud83c\uddeb\ud83c\uddf7"] ["\u0915\u094d","\u0937\u093f","\r\n","\uac00\u11a8"]
