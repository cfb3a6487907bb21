--TEST--
Arguments are converted, or refused with a warning
--FILE--
<?php
class Word { function __toString() { return "word"; } }
var_dump(strrev(123), strrev(new Word), strrev(null), str_repeat("a", "2 times"), str_repeat("a", 2.9));
var_dump(strrev([]), strrev(new stdClass), str_repeat("a", "two"), str_repeat("a", 1e30), sqrt("x"));
var_dump(strrev(), strrev(1, 2), substr("a"), substr(1, 2, 3, 4), is_int(), intval(), rand(1), get_resource_type(1));
--EXPECT--
Notice: A non well formed numeric value encountered in test.php on line 3
string(3) "321"
string(4) "drow"
string(0) ""
string(2) "aa"
string(2) "aa"

Warning: strrev() expects parameter 1 to be string, array given in test.php on line 4

Warning: strrev() expects parameter 1 to be string, object given in test.php on line 4

Warning: str_repeat() expects parameter 2 to be integer, string given in test.php on line 4

Warning: str_repeat() expects parameter 2 to be integer, float given in test.php on line 4

Warning: sqrt() expects parameter 1 to be float, string given in test.php on line 4
NULL
NULL
NULL
NULL
NULL

Warning: strrev() expects exactly 1 parameter, 0 given in test.php on line 5

Warning: strrev() expects exactly 1 parameter, 2 given in test.php on line 5

Warning: substr() expects at least 2 parameters, 1 given in test.php on line 5

Warning: substr() expects at most 3 parameters, 4 given in test.php on line 5

Warning: is_int() expects exactly 1 parameter, 0 given in test.php on line 5

Warning: Wrong parameter count for intval() in test.php on line 5

Warning: rand() expects exactly 2 parameters, 1 given in test.php on line 5

Warning: get_resource_type() expects parameter 1 to be resource, integer given in test.php on line 5
NULL
NULL
NULL
NULL
bool(false)
NULL
NULL
NULL
