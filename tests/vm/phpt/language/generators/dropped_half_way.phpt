--TEST--
Dropping a waiting generator runs its finally block and frees what it holds
--FILE--
<?php
class Noisy { function __construct($n) { $this->n = $n; } function __destruct() { echo "free $this->n\n"; } }
function guarded($argument) {
    $local = new Noisy("local");
    try { foreach ([new Noisy("loop")] as $_) { var_dump(new Noisy("pending"), yield); } }
    finally { echo "finally\n"; }
}
$g = guarded(new Noisy("argument"));
unset($g);
echo "-- started\n";
$g = guarded(new Noisy("argument"), new Noisy("extra"));
$g->current();
unset($g);
echo "end\n";
--EXPECT--
free argument
-- started
free pending
finally
free argument
free local
free loop
free extra
end
