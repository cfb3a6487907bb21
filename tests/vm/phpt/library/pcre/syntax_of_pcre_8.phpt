--TEST--
What PCRE 8 accepts and refuses, and its atomic recursion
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
show('/a\Cb/', "a\nb");
show('/\8\91/', "891");
show('/^(a|ab)(?1)c$/', "aabc", "abac");
show('/^((.)(?1)\2|.?)$/', "abba", "abcba");
show('/(?<=a|bc)d(?<!\d{2})/', "ad bcd cd");
show("/(?xx)[a b] # [ is no class here, nor \\p{no} a property\n c/", " c");
show('/(?X)a/', "a");
preg_match('/(?P<a__again>x)/', 'x', $found);
echo json_encode($found), "\n";
set_error_handler(function ($_, $message) { echo strstr($message, 'failed'), "\n"; });
foreach ([
    '(?<=a?)b', '(?<=a|b{1,2}|c)d', '(?<!(?:a|bc))d', '(?<=a+|b)', '(a)(?<=\1)', '(?<=\R)',
    '\p{lu}', '[a\p{Emoji}]', '\p{sc:Han}', '(?n)a', '(?^i)a', '(a)\g{ 1 }', '[\N]', '(*pla:a)',
    '(*ACCEPT)?', '\g{2}a', '(?<' . str_repeat('a', 33) . '>x)', '\p{Han}(',
] as $pattern) {
    echo $pattern, " ";
    preg_match("/$pattern/", "");
}
--EXPECT--
/a\Cb/ ["a\nb"]
/\8\91/ ["891"]
/^(a|ab)(?1)c$/ [] ["abac"]
/^((.)(?1)\2|.?)$/ [] ["abcba"]
/(?<=a|bc)d(?<!\d{2})/ ["d","d"]
/(?xx)[a b] # [ is no class here, nor \p{no} a property
 c/ [" c"]
/(?X)a/ ["a"]
{"0":"x","a__again":"x","1":"x"}
(?<=a?)b failed: lookbehind assertion is not fixed length at offset 6
(?<=a|b{1,2}|c)d failed: lookbehind assertion is not fixed length at offset 12
(?<!(?:a|bc))d failed: lookbehind assertion is not fixed length at offset 12
(?<=a+|b) failed: lookbehind assertion is not fixed length at offset 6
(a)(?<=\1) failed: lookbehind assertion is not fixed length at offset 9
(?<=\R) failed: lookbehind assertion is not fixed length at offset 6
\p{lu} failed: unknown property name after \P or \p at offset 5
[a\p{Emoji}] failed: unknown property name after \P or \p at offset 10
\p{sc:Han} failed: unknown property name after \P or \p at offset 9
(?n)a failed: unrecognized character after (? or (?- at offset 2
(?^i)a failed: unrecognized character after (? or (?- at offset 2
(a)\g{ 1 } failed: subpattern name expected at offset 6
[\N] failed: \N is not supported in a class at offset 2
(*pla:a) failed: (*VERB) not recognized or malformed at offset 7
(*ACCEPT)? failed: nothing to repeat at offset 9
\g{2}a failed: reference to non-existent subpattern at offset 6
(?<aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa>x) failed: subpattern name is too long (maximum 32 characters) at offset 36
\p{Han}( failed: missing ) at offset 8
