--TEST--
Ticks come after statements, for as long as the declaration holds
--FILE--
<?php
$ticks = 0;
register_tick_function(function () use (&$ticks) { $ticks++; });
declare(ticks=1) { $a = 1; $b = 2; }
$c = 3;
echo $ticks, "\n";
declare(TICKS=2);
for ($i = 0; $i < 5; $i++) $a++;
echo $ticks, "\n";
--EXPECT--
2
5
