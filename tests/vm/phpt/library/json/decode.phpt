--TEST--
json_decode makes objects in PHP's order, and reports the first error
--FILE--
<?php
var_dump(json_decode('{"a": {"": 1}, "1": [1.0, -0, "\ud83d\ude00\n", 12345678901234567890]}'));
var_dump(json_decode('{"1": 12345678901234567890}', true, 512, JSON_BIGINT_AS_STRING));
foreach (['', '[1}', '[1,]', '"a', "\"\xff\"", '"\ud800"', '"\x"', '{"\u0000a":1}', '[[[1]]]', '01', '\ud800', "[\1]", 'TRUE'] as $text) {
    echo json_encode(json_decode($text, false, 3)), ' ', json_last_error_msg(), "\n";
}
--EXPECT--
object(stdClass)#2 (2) {
  ["a"]=>
  object(stdClass)#1 (1) {
    ["_empty_"]=>
    int(1)
  }
  ["1"]=>
  array(4) {
    [0]=>
    float(1)
    [1]=>
    int(0)
    [2]=>
    string(5) "😀
"
    [3]=>
    float(1.2345678901235E+19)
  }
}
array(1) {
  [1]=>
  string(20) "12345678901234567890"
}
null No error
null No error
null No error
null No error
null No error
null No error
null No error
null No error
null No error
null No error
null No error
null No error
null No error
