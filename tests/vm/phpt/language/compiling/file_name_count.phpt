--TEST--
The engine's tables hold the name of a file
--FILE--
<?php
function counts($value) {
    ob_start();
    debug_zval_dump($value);
    preg_match_all('/" refcount\((\d+)\)/', ob_get_clean(), $found);
    echo implode(' ', $found[1]), "\n";
}
counts([__FILE__]);
eval('counts([__FILE__]);');
file_put_contents('other.php', '<?php counts([__FILE__]); return __FILE__;');
include 'other.php';
include 'other.php';
--EXPECT--
5
4
1
1
