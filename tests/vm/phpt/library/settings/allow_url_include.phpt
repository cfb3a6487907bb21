--TEST--
allow_url_include lets code come from a data: URL
--INI--
allow_url_include=1
--FILE--
<?php
$url = 'data:,<?php echo __FILE__, "\n"; return 7;';
var_dump(include_once $url, include_once $url, include 'php://stdin');
--EXPECT--
data:,<?php echo __FILE__, "\n"; return 7;
int(7)
bool(true)
int(1)
