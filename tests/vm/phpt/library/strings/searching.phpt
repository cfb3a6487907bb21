--TEST--
Finding and cutting
--FILE--
<?php
var_dump(strpos("abcabc", "c", 3), stripos("ABC", "c"), strrpos("abcabc", "bc", -3), strripos("aBab", "B", -2), strpos("abc", 98), strpos("abc", ""), strpos("abc", "a", 4));
var_dump(strstr("a@b", "@", true), stristr("xAb", "a"), strrchr("a/b/c", "/x"), strpbrk("hello", "ol"), substr_count("aaaa", "aa", 1), strspn("42 is", "0123456789"), strcspn("abcd", "dc", 1, -1));
var_dump(substr("abc", 3), substr("abc", 4), substr("abc", -5, 2), substr("abc", 1, -3), substr_replace("hello", "J", 0, 1), substr_replace(["abc", "def"], ["X"], [1, -1], 1));
var_dump(strcmp("a", "d"), strcasecmp("HELLO", "hello!!"), strncmp("abc", "abd", 2), substr_compare("abcde", "BC", 1, 2, true), strnatcmp("img12", "img2"), strnatcasecmp("A01", "a1"));
--EXPECT--
Warning: strpos(): Empty needle in test.php on line 2

Warning: strpos(): Offset not contained in string in test.php on line 2
int(5)
int(2)
int(1)
int(1)
int(1)
bool(false)
bool(false)
string(1) "a"
string(2) "Ab"
string(2) "/c"
string(3) "llo"
int(1)
int(2)
int(1)
string(0) ""
bool(false)
string(2) "ab"
bool(false)
string(5) "Jello"
array(2) {
  [0]=>
  string(3) "aXc"
  [1]=>
  string(2) "de"
}
int(-3)
int(-2)
int(0)
int(0)
int(1)
int(-1)
