--TEST--
A destructor runs once, and what it stores is not freed
--FILE--
<?php
class Ring {
    public $next, $name;
    function __construct($name) { $this->name = $name; }
    function __destruct() {
        echo "destruct $this->name\n";
        if ($this->name == "saved") $GLOBALS["saved"] = $this;
    }
}
function ring(...$names) {
    $first = $last = new Ring(array_shift($names));
    foreach ($names as $name) $last = $last->next = new Ring($name);
    $last->next = $first;
}
ring("a", "b", "c");
ring("saved", "friend");
echo gc_collect_cycles(), "\n", $saved->next->name, "\n";
unset($saved);
echo gc_collect_cycles(), "\n";
--EXPECT--
destruct friend
destruct saved
destruct c
destruct b
destruct a
10
friend
4
