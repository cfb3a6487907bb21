--TEST--
goto runs just the finally blocks that it leaves
--FILE--
<?php
function f() {
    $n = 0;
    before:
    try {
        try {
            within:
            if (++$n == 1) goto within;
            if ($n == 2) goto between;
            if ($n == 3) goto after;
        } finally { echo "inner $n\n"; }
        between:
        goto before;
    } finally { echo "outer $n\n"; }
    after:
    echo "done\n";
}
f();
--EXPECT--
inner 2
outer 2
inner 3
outer 3
done
