--TEST--
Shutdown functions, then lone globals in reverse, then the other objects, then buffers
--FILE--
<?php
class Noisy { function __construct($n) { $this->n = $n; } function __destruct() { echo "free $this->n\n"; } }
$shared = $again = new Noisy("shared");
$first = new Noisy("first");
$list = [new Noisy("in an array")];
$second = new Noisy("second");
register_shutdown_function(function ($word) {
    echo "shutdown $word\n";
    register_shutdown_function("printf", "late\n");
}, "early");
ob_start(function ($text) { return $text . "flushed\n"; });
function leave() { $local = new Noisy("local"); exit("bye\n"); }
leave();
--EXPECT--
bye
shutdown early
late
free second
free first
free shared
free in an array
free local
flushed
