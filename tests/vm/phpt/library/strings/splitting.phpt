--TEST--
Strings into arrays, and how alike they are
--FILE--
<?php
echo json_encode([explode(",", "a,b,,c", -1), explode(",", "a,b,c", 2), str_split("abcde", 2), str_word_count("-it's a1 b-", 2), count_chars("abca", 1)]), "\n";
for ($word = strtok("  one, two", " ,"); $word !== false; $word = strtok(" ,")) var_dump($word);
var_dump(implode(", ", [1, 2.5, true, null]), similar_text("World", "Word", $percent), $percent, levenshtein("kitten", "sitting"), levenshtein("ab", "b", 1, 1, 7), soundex("Tymczak"));
var_dump(version_compare("1.0rc1", "1.0"), version_compare("1.10", "1.9", ">="), version_compare("1.0-pl1", "1.0.0"), version_compare("1", "1", "?"));
--EXPECT--
[["a","b",""],["a","b,c"],["ab","cd","e"],{"1":"it's","6":"a","9":"b"},{"97":2,"98":1,"99":1}]
string(3) "one"
string(3) "two"
string(11) "1, 2.5, 1, "
int(4)
float(88.888888888889)
int(3)
int(7)
string(4) "T522"
int(-1)
bool(true)
int(1)
NULL
