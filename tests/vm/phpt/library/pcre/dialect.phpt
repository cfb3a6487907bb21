--TEST--
Patterns mean what they meant to PCRE 8, and bad ones get its words
--FILE--
<?php
foreach ([['/^[\w-.]+$/', 'a-b.c'], ['/\x{4e2d}/u', '中'], ['/^a{,2}$/', 'a{,2}'], ['/\y[\R]/', 'yR'], ['{a{2}}', 'aa'],
    ['/\Q[\y\E/', '[\y'], ['/a.*b/UA', 'abb'], ['/\u0041/', 'A'], ['/\y/X', 'y']] as list($regex, $subject)) {
    var_dump(preg_match($regex, $subject));
}
foreach (['', 'abc', '/a', '(a', "/a\0/", '/a/z', '/(/', '/)/', '/[\w-.][/', '/*/', '/[b-a]/', '/\2a/', '/(?<=a+)/',
    '/[:alpha:]/', '/(?<a>.)(?<a>.)/', "/\xff/u"] as $regex) {
    preg_match($regex, '');
}
--EXPECT--
int(1)
int(1)
int(1)
int(1)
int(1)
int(1)
int(1)

Warning: preg_match(): Compilation failed: PCRE does not support \L, \l, \N{name}, \U, or \u at offset 1 in test.php on line 4
bool(false)

Warning: preg_match(): Compilation failed: unrecognized character follows \ at offset 1 in test.php on line 4
bool(false)

Warning: preg_match(): Empty regular expression in test.php on line 8

Warning: preg_match(): Delimiter must not be alphanumeric or backslash in test.php on line 8

Warning: preg_match(): No ending delimiter '/' found in test.php on line 8

Warning: preg_match(): No ending matching delimiter ')' found in test.php on line 8

Warning: preg_match(): Null byte in regex in test.php on line 8

Warning: preg_match(): Unknown modifier 'z' in test.php on line 8

Warning: preg_match(): Compilation failed: missing ) at offset 1 in test.php on line 8

Warning: preg_match(): Compilation failed: unmatched parentheses at offset 0 in test.php on line 8

Warning: preg_match(): Compilation failed: missing terminating ] for character class at offset 7 in test.php on line 8

Warning: preg_match(): Compilation failed: nothing to repeat at offset 0 in test.php on line 8

Warning: preg_match(): Compilation failed: range out of order in character class at offset 3 in test.php on line 8

Warning: preg_match(): Compilation failed: reference to non-existent subpattern at offset 3 in test.php on line 8

Warning: preg_match(): Compilation failed: lookbehind assertion is not fixed length at offset 6 in test.php on line 8

Warning: preg_match(): Compilation failed: POSIX named classes are supported only within a class at offset 0 in test.php on line 8

Warning: preg_match(): Compilation failed: two named subpatterns have the same name at offset 11 in test.php on line 8

Warning: preg_match(): Compilation failed: invalid UTF-8 string at offset 0 in test.php on line 8
