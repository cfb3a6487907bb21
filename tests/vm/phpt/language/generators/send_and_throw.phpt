--TEST--
Values and exceptions arrive at the waiting yield
--FILE--
<?php
function worker() {
    while (true) {
        try { $job = yield "ready"; echo "got $job\n"; }
        catch (RuntimeException $e) { echo "caught ", $e->getMessage(), "\n"; yield "recovered"; }
    }
}
$w = worker();
var_dump($w->send("first"), $w->throw(new RuntimeException("jam")), $w->send("lost"));
try { $w->throw(new LogicException("fatal")); } catch (LogicException $e) { echo "outside\n"; }
var_dump($w->valid());
try { $w->throw(new Error("again")); } catch (Error $e) { echo $e->getMessage(), "\n"; }
--EXPECT--
got first
caught jam
string(5) "ready"
string(9) "recovered"
string(5) "ready"
outside
bool(false)
again
