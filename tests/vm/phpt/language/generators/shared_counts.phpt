--TEST--
Each chain of yield from holds every generator up to the root
--FILE--
<?php
function counts($value) {
    ob_start();
    debug_zval_dump($value);
    preg_match_all('/#\d+ \(0\) refcount\((\d+)\)/', ob_get_clean(), $found);
    echo implode(' ', $found[1]), "\n";
}
function root() { try { yield 1; yield 2; } finally { echo "root ends\n"; } }
function from($source) { yield from $source; yield 3; }
$root = root();
$middle = from($root);
$a = from($middle);
$b = from($middle);
$c = from($b);
$all = [$root, $middle, $a, $b, $c];
foreach ([$a, $b, $c] as $leaf) { $leaf->current(); counts($all); }
foreach ([$a, $a, $c, $c, $a] as $leaf) { $leaf->next(); $leaf->current(); counts($all); }
$middle = (function () { yield from root(); })();
$a = from($middle);
$a->current();
unset($a);
echo "the root went with its only chain\n";
--EXPECT--
4 5 4 4 3
5 6 3 5 3
5 6 3 5 4
5 6 6 4 4
root ends
4 6 6 4 4
2 5 5 4 5
2 4 5 3 5
2 3 6 3 4
root ends
the root went with its only chain
