--TEST--
Zvals that got a name before it was interned in place go on counting it
--FILE--
<?php
namespace N;
use A\B, A\C;
use A\{E, F};
function counts($value) {
    ob_start();
    debug_zval_dump($value);
    preg_match_all('/" refcount\((\d+)\)/', ob_get_clean(), $found);
    echo implode(' ', $found[1]), "\n";
}
function hinted(C $c): C {}
class K {
    const L = [F::class];
    public $p = B::class, $q = [E::class, [B::class, __NAMESPACE__]];
    static $s = E::class;
    function Mixed($x = [B::class]) {
        static $v = F::class;
        counts([$v, $x, [__FUNCTION__]]);
        return __FUNCTION__;
    }
}
$a = [B::class, 'plain', C::class, C::class, [[B::class]], \A\B::class, E::class];
counts($a);
if (0) { new B; $a instanceof F; echo E::class, __NAMESPACE__; }
$b = $c = $a[0];
$k = new K;
counts([$a, $k, K::L, K::$s]);
$k->mixed();
$b .= 'x';
unset($a, $c);
counts($k);
var_dump($b, $k->p, B::class);
--EXPECT--
0 2 6 6 0 2 0
3 2 6 6 3 2 1 3 1 3 0 2 1
2 4 2
0 4294967295 0 0
string(4) "A\Bx"
string(3) "A\B"
string(3) "A\B"
