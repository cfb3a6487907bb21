--TEST--
Making, listing, entering and removing directories
--FILE--
<?php
mkdir('top/sub', 0777, true);
chdir('top');
foreach (['b.txt', 'a.txt', '.hidden', 'sub/c.md'] as $name) file_put_contents($name, $name);
echo basename(getcwd()), ' ', json_encode([scandir('.'), scandir('sub', SCANDIR_SORT_DESCENDING)]), "\n";
echo json_encode([glob('*'), glob('*', GLOB_ONLYDIR | GLOB_MARK), glob('{sub/*,?.t[w-y]t}', GLOB_BRACE), glob('z*')]), "\n";
$d = opendir('sub');
for ($names = []; ($name = readdir()) !== false;) $names[] = $name;
sort($names);
var_dump(implode(' ', $names), fclose($d), closedir($d));
var_dump(mkdir('sub'), rmdir('sub'), unlink('none'), rename('none', 'x'), copy('sub', 'x'), chdir('none'), scandir('none'));
file_put_contents('sub/inc.php', '<?php return 5;');
var_dump(include './sub/inc.php', realpath('sub/../a.txt') === getcwd() . '/a.txt', realpath('none'));
echo filesize('a.txt'), file_put_contents('a.txt', 'more', FILE_APPEND), filesize('a.txt');
clearstatcache();
echo filesize('a.txt'), "\n";
var_dump(copy('a.txt', 'a.txt'), copy('a.txt', 'd'), readfile('d'), is_file(tempnam('.', 'x')), is_dir('d'));
--EXPECT--
top [[".","..",".hidden","a.txt","b.txt","sub"],["c.md","..","."]]
[["a.txt","b.txt","sub"],["sub\/"],["sub\/c.md","a.txt","b.txt"],[]]

Warning: fclose(): 11 is not a valid stream resource in test.php on line 10
string(9) ". .. c.md"
bool(false)
NULL

Warning: mkdir(): File exists in test.php on line 11

Warning: rmdir(sub): Directory not empty in test.php on line 11

Warning: unlink(none): No such file or directory in test.php on line 11

Warning: rename(none,x): No such file or directory in test.php on line 11

Warning: copy(): The first argument to copy() function cannot be a directory in test.php on line 11

Warning: chdir(): No such file or directory (errno 2) in test.php on line 11

Warning: scandir(none): failed to open dir: No such file or directory in test.php on line 11

Warning: scandir(): (errno 2): No such file or directory in test.php on line 11
bool(false)
bool(false)
bool(false)
bool(false)
bool(false)
bool(false)
bool(false)
int(5)
bool(true)
bool(false)
5459
a.txtmorebool(false)
bool(true)
int(9)
bool(true)
bool(false)
