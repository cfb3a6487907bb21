--TEST--
goto goes backwards, forwards and out of loops, and frees what it leaves
--FILE--
<?php
class Noisy { function __destruct() { echo "freed\n"; } }
function make() { return [new Noisy, 2]; }
$i = 0;
again:
if (++$i < 3) goto again;
echo "$i\n";
foreach (make() as $key => $_) {
    unset($_);
    switch ("k$key") {
        case "k0": goto inner;
    }
    echo "skipped\n";
    inner:
    echo "still in the loop\n";
    goto outer;
}
outer:
echo "out\n";
--EXPECT--
3
still in the loop
freed
out
