<?php
// Leaves values in every place that a frame or the engine has for them.
function fresh($n = 1) { return str_repeat("s", 3) . $n; }
function all(...$rest) { return $rest; }
function two($a, $b = [1, 2]) { return func_get_args(); }
function counter() { static $seen = [1, [2]]; $seen[] = fresh(); return $seen; }
interface Shape { const SIDES = [3, 4]; }
trait Kept { public $kept = [[1]]; function keep($x) { static $last = []; $last[] = $x; } }
class Base implements Shape {
    const LIST = [self::SIDES, "x"];
    public static $shared = [1, 2];
    protected array $items = [[]];
    private ?Base $next = null;
    function __construct($item = null) { $this->items[] = $item; }
    function link(Base $next) { $this->next = $next; return $this; }
    function bound() { $x = fresh(); return function () use ($x, &$y) { static $n; return $x; }; }
    static function make() { static $made; return $made = new static(fresh()); }
}
class Heir extends Base { use Kept; public static $own; }
class Magic {
    function __get($name) { return fresh($name); }
    function __call($name, $arguments) { return $arguments; }
}
class Steps implements Iterator {
    public $n = 0;
    #[\ReturnTypeWillChange]
    function current() { return fresh($this->n); }
    #[\ReturnTypeWillChange]
    function key() { return $this->n; }
    function next(): void { $this->n++; }
    function rewind(): void {}
    function valid(): bool { return $this->n < 2; }
}
function inner($x) { $got = all(fresh(), yield fresh(2) => fresh(3), fresh(4)); return [$x, $got]; }
function middle() { foreach ([fresh(), fresh()] as $v) { $r = yield from inner($v); } return $r; }
function outer() { yield from [fresh()]; return "a{$GLOBALS['s']}b" . count(yield from middle()); }
function early($rows) {
    foreach (all(...$rows) as $row) {
        foreach (all($row, fresh()) as $cell) {
            switch (fresh()) { case "x": break; default: if ($cell) break 2; }
        }
        try { return fresh(5); } finally { $z = fresh(6); }
    }
}
function thrower() { try { throw new Exception(fresh()); } finally { $z = fresh(); } }
function overruled() { try { return fresh(1); } finally { return fresh(2); } }

$s = fresh();
define("DEFINED", [$s]);
$a = [fresh() => $s, 5 => [$s], "k" => new Base($s)];
$b = $a; $b[5][] = 1; $r = &$a[5]; unset($b["k"]);
$t = "x{$s}y{$s}z" . ($a ? fresh(1) : fresh(2)) . fresh(3);
$a[fresh(7)] ??= fresh(8);
[$p, [, $q]] = [fresh(), [1, fresh()]];
two(fresh(), all(fresh(), two(fresh())), fresh(), ...[fresh()]);
counter(); counter();
$o = (new Heir(fresh()))->link(Heir::make());
$o->keep($s); Base::make(); Heir::$shared[] = Heir::LIST; Heir::$own = $o;
$class = "Heir"; $class::$own = $class::make();
$f = $o->bound(); $f(); $g = $f->bindTo(new Base);
$h = fn($x) => [$x, $s]; $h(fresh());
$k = Closure::fromCallable("counter"); $k();
$m = new Magic; $m->{fresh()}; $m->{fresh(2)}(fresh(), $a);
$d = new stdClass; $d->{fresh()} = $d; $d = null;
$anonymous = new class($s) extends Base {};
foreach (new Steps as $v) { $w = $v; }
foreach ($a as &$v) { $w = $v; } unset($v);
foreach ($o as $v) { $w = $v; }
$gen = outer(); foreach ($gen as $key => $v) { $w = $v; }
$shared = inner(fresh());
function via($g) { yield from $g; }
$one = via($shared); $other = via($shared); $one->current(); $other->current(); $one->next();
$unstarted = inner(fresh());
early([fresh(), 0]); overruled();
try { all(fresh(), [fresh(), thrower()]); } catch (TypeError | Exception $e) { $w = $e; }
set_error_handler($h); set_error_handler(function () {}); set_exception_handler($f);
spl_autoload_register([$o, "keep"]); spl_autoload_register(function ($name) use ($s) {});
register_shutdown_function([$o, "keep"], $a);
function named() { $name = fresh(); $$name = fresh(2); return compact("name"); } named();
$weak = WeakReference::create($o);
$file = fopen("php://memory", "r"); $files = [$file, STDIN];
$array = new ArrayObject([$s]); $storage = new SplObjectStorage; $storage[$o] = $a;
$fixed = new SplFixedArray(2); $fixed[1] = $s;
$queue = new SplQueue; $queue[] = $s; $queue[] = $a;
$heap = new SplMinHeap; $heap->insert($s); $heap->insert(fresh());
$ranked = new SplPriorityQueue; $ranked->insert($o, $s);
$evaluated = eval('return function () use ($s) { static $list = [1]; return [$s, [2]]; };');
$evaluated();
echo "done";
