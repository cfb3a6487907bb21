--TEST--
Comma-separated values
--FILE--
<?php
$f = tmpfile();
fputcsv($f, ['plain', 'two words', 'say "hi"', "line\nbreak", 'back\\"slash', null, 1.5]);
fwrite($f, "\n  \"padded\" tail,\r\n\"never closed\n");
echo stream_get_contents($f, -1, 0);
rewind($f);
while (($row = fgetcsv($f)) !== false) echo json_encode($row), "\n";
echo json_encode(str_getcsv("a;'b;c';'d''e'", ';', "'")), "\n";
var_dump(fgetcsv($f, -1), fputcsv(STDOUT, [1, 2], ''), fputcsv(STDOUT, [1, 2], '||'));
--EXPECT--
plain,"two words","say ""hi""","line
break","back\"slash",,1.5

  "padded" tail,
"never closed
["plain","two words","say \"hi\"","line\nbreak","back\\\"slash","","1.5"]
[null]
["padded tail",""]
["never closed\n"]
["a","b;c","d'e"]

Warning: fgetcsv(): Length parameter may not be negative in test.php on line 9

Warning: fputcsv(): delimiter must be a character in test.php on line 9

Notice: fputcsv(): delimiter must be a single character in test.php on line 9
1|2
bool(false)
bool(false)
int(4)
