<?php
namespace App;
function fresh($n = 1) { return str_repeat("s", 3) . $n; }
class Name {
    public string $first = "a" { get { static $asked = [1]; return $this->first . fresh(); } set => $value . fresh(); }
    public string $full { get => $this->first . fresh(2); }
    public array $parts;
}
class Longer extends Name { public string $first = "b" { get => parent::$first::get() . fresh(); } }

$s = fresh();
$name = new Longer; $name->first = fresh(); $full = $name->full;
$t = fresh() . str_replace(fresh(), fresh(2), fresh(3)) . \trim(fresh(4));
$reflection = new \ReflectionClass(Name::class);
$ghost = $reflection->newLazyGhost(function ($it) use ($s) {});
$real = new Name;
$proxy = $reflection->newLazyProxy(fn() => $real);
$waiting = $reflection->newLazyProxy(fn() => $real);
$proxy->parts = [$s];
echo "done";
