--TEST--
levenshtein checks three arguments before it gives up on them
--FILE--
<?php
var_dump(levenshtein([], 'a', 'b'), levenshtein('a', 'b', []), levenshtein('a', 'b', 'c'));
--EXPECT--

Warning: levenshtein() expects parameter 1 to be string, array given in test.php on line 2

Warning: levenshtein() expects parameter 3 to be string, array given in test.php on line 2

Warning: levenshtein(): The general Levenshtein support is not there yet in test.php on line 2
NULL
NULL
int(-1)
