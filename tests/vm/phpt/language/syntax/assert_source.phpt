--TEST--
A failed assertion shows its expression as source
--FILE--
<?php
assert(0 && function (array &$a, B ...$c) use (&$d): \E {
    static $s = 1.50, $t; global $g;
    abstract class F extends G implements H { use I { j as protected k; I::l insteadof M; }
        const N = 1; private static $o = [1 => 2]; abstract function p(); }
    if ($a) return; elseif ($b) { throw new X(...$c); } else if (1) echo "a{$b}c$d\n"; else exit;
});
--EXPECT--
Warning: assert(): assert(0 && function (array &$a, B ...$c) use(&$d): \E {
    static $s = 1.5;
    static $t;
    global $g;
    abstract class F extends G implements H {
        use I {
            j as protected k;
            I::l insteadof M;
        }
        const N = 1;
        private static $o = [1 => 2];
        public abstract function p();

    }

    if ($a) {
        return;
    } elseif ($b) {
        throw new X(...$c);
    } else if (1) {
        echo "a{$b}c$d\n";
    } else {
        exit;
    }
}) failed in test.php on line 2
