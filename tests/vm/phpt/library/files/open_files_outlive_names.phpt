--TEST--
An open file can be renamed or removed
--FILE--
<?php
$f = fopen('first', 'w+');
fwrite($f, 'a');
rename('first', 'second');
fwrite($f, 'b');
echo file_get_contents('second'), "\n";
unlink('second');
fwrite($f, 'c');
rewind($f);
var_dump(fread($f, 9), file_exists('second'));
--EXPECT--
ab
string(3) "abc"
bool(false)
