--TEST--
Tick functions run after each statement until they are unregistered
--FILE--
<?php
declare(ticks=1);
function tick($mark) { echo $mark; }
register_tick_function("tick", ".");
echo "a";
echo "b";
unregister_tick_function("tick");
echo "c\n";
var_dump(register_tick_function("nothing"));
--EXPECT--
.a.b.c

Warning: register_tick_function(): Invalid tick callback 'nothing' passed in test.php on line 9
bool(false)
