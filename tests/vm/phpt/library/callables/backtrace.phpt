--TEST--
Backtraces through methods, callbacks, magic and eval
--FILE--
<?php
trait Loud { function shout($what) { debug_print_backtrace(); print_r(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 1)); } }
class Crier { use Loud { shout as announce; } public $town = "Ely"; function __get($name) { $this->announce([1, "k" => $this]); } }
function start() { eval('(new Crier)->news;'); }
array_map("start", ["go"]);
--EXPECT--
#0  Crier->announce(Array ([0] => 1,[k] => Crier Object ([town] => Ely))) called at [test.php:3]
#1  Crier->__get(news) called at [test.php(4) : eval()'d code:1]
#2  eval() called at [test.php:4]
#3  start(go)
#4  array_map(start, Array ([0] => go)) called at [test.php:5]
Array
(
    [0] => Array
        (
            [file] => test.php
            [line] => 3
            [function] => announce
            [class] => Crier
            [type] => ->
        )

)
