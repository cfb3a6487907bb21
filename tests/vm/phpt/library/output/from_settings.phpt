--TEST--
output_buffering starts a buffer before the script
--INI--
output_buffering=4096
--FILE--
<?php
print_r(ob_get_status());
var_dump(error_reporting(1 << 40), error_reporting());
--EXPECT--
Array
(
    [name] => default output handler
    [type] => 0
    [flags] => 112
    [level] => 0
    [chunk_size] => 4096
    [buffer_size] => 8192
    [buffer_used] => 0
)
int(32767)
int(0)
