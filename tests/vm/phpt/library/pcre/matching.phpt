--TEST--
Groups, offsets, empty matches and splitting
--FILE--
<?php
preg_match('/(?<word>a)(x)?(b)(y)?/', 'cab', $m, PREG_OFFSET_CAPTURE); echo json_encode($m), "\n";
preg_match_all('/(?<d>\d)(!)?|/u', '1!é2', $m); echo json_encode($m), "\n";
preg_match_all('/a(*MARK:A)|b(*:B)|c/', 'abc', $m, PREG_SET_ORDER); echo json_encode($m), "\n";
preg_match('/(?<n>a)|(?<n>b)/J', 'a', $m); echo json_encode($m), "\n";
echo json_encode([preg_split('//', 'ab'), preg_split('/(,)\s*/', 'a, b,,c', 3, PREG_SPLIT_DELIM_CAPTURE | PREG_SPLIT_NO_EMPTY)]), "\n";
echo json_encode(preg_grep('/^\d+$/D', ['a' => '1', "2\n", 3], PREG_GREP_INVERT)), preg_quote("a.b/c#\0", '/'), "\n";
var_dump(preg_match('/b/u', "\xffb", $m, 0, 1), preg_last_error(), preg_match('/./u', 'é', $m, 0, 1), preg_last_error());
var_dump(preg_match('/(?:\D+|<\d+>)*[!?]/', 'foobar foobar foobar foobar foobar'), preg_last_error());
--EXPECT--
{"0":["ab",1],"word":["a",1],"1":["a",1],"2":["",-1],"3":["b",2]}
{"0":["1!","","2",""],"d":["1","","2",""],"1":["1","","2",""],"2":["!","","",""]}
[{"0":"a","MARK":"A"},{"0":"b","MARK":"B"},["c"]]
{"0":"a","n":"a","1":"a"}
[["","a","b",""],["a",",","b",",",",c"]]
["2\n"]a\.b\/c#\000
bool(false)
int(4)
bool(false)
int(5)
bool(false)
int(2)
