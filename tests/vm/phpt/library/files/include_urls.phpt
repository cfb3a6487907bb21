--TEST--
include opens php:// streams and file: URLs, but no input or data
--FILE--
<?php
file_put_contents('five.php', '<?php return 5;');
var_dump(include 'FILE://' . __DIR__ . '/five.php', include 'php://memory');
var_dump(include_once 'php://memory', include 'php://stdin', include 'data:,text');
var_dump(include 'made-up://five.php');
--EXPECT--
int(5)
int(1)

Warning: include(php://stdin): failed to open stream: operation failed in test.php on line 4

Warning: include(): Failed opening 'php://stdin' for inclusion (include_path='.:') in test.php on line 4

Warning: include(): data:// wrapper is disabled in the server configuration by allow_url_include=0 in test.php on line 4

Warning: include(data:,text): failed to open stream: no suitable wrapper could be found in test.php on line 4

Warning: include(): Failed opening 'data:,text' for inclusion (include_path='.:') in test.php on line 4
bool(true)
bool(false)
bool(false)

Warning: include(): Unable to find the wrapper "made-up" - did you forget to enable it when you configured PHP? in test.php on line 5

Warning: include(): Unable to find the wrapper "made-up" - did you forget to enable it when you configured PHP? in test.php on line 5

Warning: include(made-up://five.php): failed to open stream: No such file or directory in test.php on line 5

Warning: include(): Failed opening 'made-up://five.php' for inclusion (include_path='.:') in test.php on line 5
bool(false)
