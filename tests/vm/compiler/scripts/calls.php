<?php
function known(&$a, int $b = PHP_INT_SIZE, A ...$rest): A { return null; }
function generator(): Iterator { return 1; $sent = yield 1 => 2; yield from []; }
known($x[1], f());
known(f(), ...$more);
unknown($x[1], 1, f(), new A);
generator();
var_dump($x);
call_user_func("known", $x, 1);
call_user_func_array($f, $more);
("A::m")();
$o->m()->$n();
A::__construct();
assert($x > 1);
$closure = function () use ($x, &$y) {};
