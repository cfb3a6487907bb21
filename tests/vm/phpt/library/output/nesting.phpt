--TEST--
Buffers nest, and each passes its content to the one below
--FILE--
<?php
ob_start(function ($text, $mode) { return "[$mode:$text]"; });
echo "outer ";
ob_start();
echo "dropped";
ob_clean();
echo "kept";
$seen = [ob_get_level(), ob_get_length(), ob_get_contents(), ob_list_handlers()];
ob_end_flush();
ob_flush();
echo "more";
ob_end_flush();
print_r($seen);
var_dump(ob_get_clean(), ob_end_clean(), ob_flush(), ob_start("nothing"));
--EXPECT--
[5:outer kept][8:more]Array
(
    [0] => 2
    [1] => 4
    [2] => kept
    [3] => Array
        (
            [0] => Closure::__invoke
            [1] => default output handler
        )

)

Notice: ob_end_clean(): failed to delete buffer. No buffer to delete in test.php on line 14

Notice: ob_flush(): failed to flush buffer. No buffer to flush in test.php on line 14

Warning: ob_start(): function 'nothing' not found or invalid function name in test.php on line 14

Notice: ob_start(): failed to create buffer in test.php on line 14
bool(false)
bool(false)
bool(false)
bool(false)
