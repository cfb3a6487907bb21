<?php
function fresh($n = 1) { return str_repeat("s", 3) . $n; }
function named($a, $b = 2, $c = 3, ...$rest) { return [$a, $c, $rest]; }
#[Attribute] class Tag { function __construct(public array $words = [1]) {} }
#[Tag(["a", "b"])] class Tagged { function __construct(#[Tag([1])] public ?Tagged $next = null) {} }

$s = fresh();
$x = named(fresh(), c: fresh(2), extra: fresh(3), more: fresh(4));
$o = new Tagged(new Tagged);
$y = [fresh(), $o->next?->next?->next, (new Tagged($o))?->next];
$z = fresh() . match (fresh(2)) { "a", "b" => 1, "sss2" => fresh(3), default => 0 } . fresh();
$z = fresh() . match (true) { $s === "" => 1, default => fresh(4) };
$map = new WeakMap; $map[$o] = [$s]; $map[$o->next] = $s;
try { $q = [fresh(), $nothing ?? throw new Error(fresh())]; } catch (Error) {}
echo "done";
