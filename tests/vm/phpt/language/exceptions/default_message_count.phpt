--TEST--
Every heir of Exception and of Error holds the empty message
--FILE--
<?php
function counts($value) {
    ob_start();
    debug_zval_dump($value);
    preg_match_all('/"" refcount\((\d+)\)/', ob_get_clean(), $found);
    echo implode(' ', $found[1]), "\n";
}
counts(new LogicException);
counts(new Error);
if (1) { class Mine extends Exception {} }
counts(new Mine);
--EXPECT--
18 18
7 7
19 19
