--TEST--
Replacing, trimming, escaping and wrapping
--FILE--
<?php
var_dump(str_replace(["a", "b"], ["b"], "aabbc", $n), $n, str_ireplace("L", "_", ["x" => "Hello", 1]), strtr("hi all", ["hi" => "ho", "hi a" => "A", "l" => 1]), strtr("abc", "ab", "x"));
var_dump(trim("abcxa", "a..c"), rtrim("x..", "..y"), ucwords("one two-three", "-"), addslashes("a'\0"), stripslashes('a\\\\b\\'), addcslashes("az\n\1", "\0..\37z"), stripcslashes('\x41\101\n') , quotemeta("1+1"));
var_dump(wordwrap("a quick woooooord", 6, "|\n", true), wordwrap("a quick brown fox", 8), str_pad("x", 6, "ab", STR_PAD_BOTH), chunk_split("abcde", 2, "-"), nl2br("a\r\nb"));
--EXPECT--
string(1) "c"
int(6)
array(2) {
  ["x"]=>
  string(5) "He__o"
  [0]=>
  string(1) "1"
}
string(3) "A11"
string(3) "xbc"

Warning: rtrim(): Invalid '..'-range, no character to the left of '..' in test.php on line 3
string(1) "x"
string(1) "x"
string(13) "One two-Three"
string(5) "a\'\0"
string(3) "a\b"
string(9) "a\z\n\001"
string(3) "AA
"
string(4) "1\+1"
string(21) "a|
quick|
wooooo|
ord"
string(17) "a quick
brown
fox"
string(6) "abxaba"
string(8) "ab-cd-e-"
string(10) "a<br />
b"
