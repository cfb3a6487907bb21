--TEST--
Settings change how errors are shown
--INI--
error_prepend_string=<<
error_append_string=>>
track_errors=On
--FILE--
<?php
echo $a;
echo "$php_errormsg\n";
ini_set("ignore_repeated_errors", "1");
for ($i = 0; $i < 3; $i++) echo $b;
ini_set("html_errors", "1");
trigger_error("plain");
strpos("a", "");
ini_set("display_errors", "0");
echo $c;
ini_set("log_errors", "1");
echo $d;
--EXPECT--
<<
Notice: Undefined variable: a in test.php on line 2
>>Undefined variable: a
<<
Notice: Undefined variable: b in test.php on line 5
>><<<br />
<b>Notice</b>:  plain in <b>test.php</b> on line <b>7</b><br />
>><<<br />
<b>Warning</b>:  strpos(): Empty needle in <b>test.php</b> on line <b>8</b><br />
>>PHP Notice:  Undefined variable: d in test.php on line 12
