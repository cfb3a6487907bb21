--TEST--
Parts of paths, and shell patterns
--FILE--
<?php
foreach (['/a/b.tar.gz', 'a//', '/', '', '.rc', 'dir.d/file', "\xffname"] as $path) {
    echo json_encode([basename($path, '.gz'), dirname($path), dirname($path, 2), array_values(pathinfo($path))]), "\n";
}
foreach ([['*.t?t', 'a.txt', 0], ['*', 'a/b', FNM_PATHNAME], ['*', '.a', FNM_PERIOD], ['[!a-c]\*', 'D*', 0],
    ['[[:upper:]]', 'a', 0], ['A', 'a', FNM_CASEFOLD], [str_repeat('*a', 9) . 'b', str_repeat('a', 20), 0]] as $case) {
    var_dump(fnmatch(...$case));
}
--EXPECT--
["b.tar","\/a","\/",["\/a","b.tar.gz","gz","b.tar"]]
["a",".",".",[".","a","a"]]
["","\/","\/",["\/","",""]]
["","","",["",""]]
[".rc",".",".",[".",".rc","rc",""]]
["file","dir.d",".",["dir.d","file","file"]]
["name",".",".",[".","name","name"]]
bool(true)
bool(false)
bool(false)
bool(true)
bool(false)
bool(true)
bool(false)
