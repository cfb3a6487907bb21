--TEST--
Unqualified functions and constants fall back on the global ones
--FILE--
<?php
namespace A {
    const LOCAL = "local";
    function strlen($s) { return "mine"; }
    echo strlen("abc"), " ", \strlen("abc"), " ", count([1]), " ", LOCAL, " ", PHP_INT_SIZE, "\n";
    var_dump(TRUE, nuLL, \a\LOCAL);
    echo MISSING, "\n";
    try { echo namespace\MISSING; } catch (\Error $e) { echo $e->getMessage(), "\n"; }
    try { missing(); } catch (\Error $e) { echo $e->getMessage(), "\n"; }
}
namespace {
    echo A\LOCAL, " [", __NAMESPACE__, "]\n";
}
--EXPECT--
mine 3 1 local 8
bool(true)
NULL
string(5) "local"

Notice: Use of undefined constant MISSING - assumed 'MISSING' in test.php on line 7
MISSING
Undefined constant 'A\MISSING'
Call to undefined function A\missing()
local []
