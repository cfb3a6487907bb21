--TEST--
Reading, writing and seeking in files and in memory
--FILE--
<?php
foreach (['notes.txt', 'php://memory', 'php://temp'] as $name) {
    $f = fopen($name, 'w+');
    echo $f, ' ', fwrite($f, "one\ntwo\nthree"), fprintf($f, '%03d', 7), vfprintf($f, '%s', ["\n"]), "\n";
    rewind($f);
    echo json_encode([fgets($f), fgets($f, 3), fgetc($f), ftell($f), fwrite($f, '|'), fread($f, 99), feof($f)]), "\n";
    echo json_encode([fseek($f, -2, SEEK_END), fseek($f, 99), ftell($f), stream_get_contents($f, 5, 2)]), "\n";
    fclose($f);
}
var_dump($f, fgets($f), STDERR, fwrite(STDIN, ''), fgets(STDIN), feof(STDIN));
$log = fopen('notes.txt', 'a');
var_dump(fwrite($log, 'end'), ftell($log), fread($log, 1), file('notes.txt', FILE_IGNORE_NEW_LINES));
var_dump(fopen('notes.txt', 'x'), fopen('', 'r'), fopen('php://other', 'r'), fread($log, 0));
ob_start('strtoupper');
file_put_contents('php://output', [file_get_contents('data:text/plain;base64,aGk='), "\n"]);
ob_end_flush();
--EXPECT--
Resource id #5 1331
["one\n","tw","o",7,1,"three007\n",true]
[0,0,99,"e\ntwo"]
Resource id #6 1331
["one\n","tw","o",7,1,"three007\n",false]
[0,-1,false,""]
Resource id #7 1331
["one\n","tw","o",7,1,"three007\n",false]
[0,-1,false,""]

Warning: fgets(): supplied resource is not a valid stream resource in test.php on line 10
resource(7) of type (Unknown)
bool(false)
resource(3) of type (stream)
int(0)
bool(false)
bool(true)
int(3)
int(3)
string(0) ""
array(3) {
  [0]=>
  string(3) "one"
  [1]=>
  string(12) "two|three007"
  [2]=>
  string(3) "end"
}

Warning: fopen(notes.txt): failed to open stream: File exists in test.php on line 13

Warning: fopen(): Filename cannot be empty in test.php on line 13

Warning: fopen(): Invalid php:// URL specified in test.php on line 13

Warning: fopen(php://other): failed to open stream: operation failed in test.php on line 13

Warning: fread(): Length parameter must be greater than 0 in test.php on line 13
bool(false)
bool(false)
bool(false)
bool(false)
