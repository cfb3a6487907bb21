--TEST--
Nesting that overflows PHP's parser is a syntax error, whatever depth is allowed
--FILE--
<?php
foreach ([['[', ']', 4998], ['[0,', ']', 2499], ['{"a":', '}', 2499], ['{"b":1,"a":', '}', 1666]] as list($open, $close, $most)) {
    foreach ([$most, $most + 1] as $levels) {
        json_decode(str_repeat($open, $levels) . '1' . str_repeat($close, $levels), true, 100000);
        echo "$open $levels: ", json_last_error_msg(), "\n";
    }
}
echo count(json_decode('[' . str_repeat('[{}],', 3000) . '1]', true, 100000));
--EXPECT--
[ 4998: No error
[ 4999: Syntax error
[0, 2499: No error
[0, 2500: Syntax error
{"a": 2499: No error
{"a": 2500: Syntax error
{"b":1,"a": 1666: No error
{"b":1,"a": 1667: Syntax error
3001