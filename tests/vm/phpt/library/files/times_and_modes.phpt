--TEST--
touch, chmod and umask show in a file's status
--FILE--
<?php
$name = tempnam(sys_get_temp_dir(), 'modes');
unlink($name);
umask(027);
var_dump(touch($name, 1000, 2000), filemtime($name), fileatime($name), decoct(fileperms($name)));
var_dump(decoct(umask()), is_link($name), is_executable($name), chmod($name, 0700), is_executable($name));
file_put_contents($name, "3 pears\n");
var_dump(md5_file($name), sha1_file($name) === hash_file('sha1', $name));
echo json_encode(fscanf(fopen($name, 'r'), '%d %s')), "\n";
unlink($name);
var_dump(@chmod($name, 0700), @touch("$name/inner"), @filemtime($name));
?>
--EXPECT--
bool(true)
int(1000)
int(2000)
string(6) "100640"
string(2) "27"
bool(false)
bool(false)
bool(true)
bool(true)
string(32) "c527a8818aab4564cf9c840973a9b91a"
bool(true)
[3,"pears"]
bool(false)
bool(false)
bool(false)
