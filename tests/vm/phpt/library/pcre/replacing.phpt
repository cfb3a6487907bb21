--TEST--
Templates, callbacks, limits and filters
--FILE--
<?php
echo preg_replace('/(a)(x)?/', '[\\1|${1}1|$2|\\\\1|\\$1|$9]', 'banana', 2, $count), " $count\n";
echo json_encode(preg_replace(['/a/', '/b/'], ['b'], ['k' => 'ab', 'c'])), json_encode(preg_filter('/a/', '', ['a', 'b'])), "\n";
echo preg_replace_callback('/\d+/', function ($m) { return preg_replace('/./', '<$0>', $m[0] * 2); }, 'a6 b1'), "\n";
echo preg_replace_callback_array(['/a/' => 'json_encode', '/"/' => 'count'], 'cat', -1, $count), " $count\n";
var_dump(preg_replace('/a/e', '', 'a'), preg_replace('/a/', [], 'a'), preg_replace_callback('/a/', 'none', 'a'));
try { preg_replace_callback('/./', function () { throw new Exception('stop'); }, 'ab'); } catch (Exception $e) { echo $e->getMessage(); }
--EXPECT--
b[a|a1||\1|$1|]n[a|a1||\1|$1|]na 2
{"k":"","0":"c"}[""]
a<1><2> b<2>
c[1a1]t 3

Warning: preg_replace(): The /e modifier is no longer supported, use preg_replace_callback instead in test.php on line 6

Warning: preg_replace(): Parameter mismatch, pattern is a string while replacement is an array in test.php on line 6

Warning: preg_replace_callback(): Requires argument 2, 'none', to be a valid callback in test.php on line 6
NULL
bool(false)
string(1) "a"
stop
