--TEST--
An anonymous class is one class, however often its line runs
--FILE--
<?php
interface Marker {}
function make($n) { return new class($n) extends Exception implements Marker { function __construct($n) { $this->code = $n; } }; }
var_dump(get_class(make(1)) === get_class(make(2)), make(3)->getCode(), make(4) instanceof Marker);
var_dump(get_class(new class {}) === get_class(new class {}));
--EXPECT--
bool(true)
int(3)
bool(true)
bool(false)
