--TEST--
$_SERVER is empty unless variables_order has an S
--INI--
variables_order=GP
--FILE--
<?php
var_dump($_SERVER, $argc);
--EXPECT--
array(0) {
}
int(1)
