<?php
$a[f()]["7"]->p = $b->q[1];
$a[0] = $a;
A::$s[] .= $$name;
$x =& $y[1];
list($a, list(, $b->c)) = $a;
$o->n++; --$o->n; $i++;
unset($a, $a[1], $o->p, $$name);
echo isset($a[1], A::$s) || empty($_GET), @$a, $a["k"] ?? 0;
function counter() { static $n = 1; global $total, $$which; }
