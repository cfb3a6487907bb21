--TEST--
output_handler names the first buffer's callback
--INI--
output_handler=json_encode
--FILE--
<?php
echo ob_list_handlers()[0], ob_get_level();
--EXPECT--
"json_encode1"
