--TEST--
A chunk size calls the callback early, and flags forbid operations
--FILE--
<?php
ob_start(function ($text, $mode) { return "<$mode $text>"; }, 4);
echo "ab"; echo "cd"; echo "e";
$status = ob_get_status();
ob_end_flush();
print_r($status);
ob_start(function () { return false; }, 1);
echo "declined "; echo "bypassed\n";
ob_end_clean();
ob_start(null, 0, PHP_OUTPUT_HANDLER_FLUSHABLE);
var_dump(ob_clean(), ob_get_clean() !== false, ob_flush());
--EXPECT--
<1 abcd><8 e>Array
(
    [name] => Closure::__invoke
    [type] => 1
    [flags] => 20593
    [level] => 0
    [chunk_size] => 4
    [buffer_size] => 4096
    [buffer_used] => 1
)
declined bypassed

Notice: ob_clean(): failed to delete buffer of default output handler (0) in test.php on line 11

Notice: ob_get_clean(): failed to discard buffer of default output handler (0) in test.php on line 11

Notice: ob_get_clean(): failed to delete buffer of default output handler (0) in test.php on line 11
bool(false)
bool(true)
bool(true)
