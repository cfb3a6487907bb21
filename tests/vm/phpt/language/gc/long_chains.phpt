--TEST--
Long chains are freed, and a full root buffer starts a collection
--FILE--
<?php
class Link { public $next; }
function chain($length, $closed) {
    $head = $tail = new Link;
    while (--$length) { $link = new Link; $link->next = $head; $head = $link; }
    if ($closed) $tail->next = $head;
}
chain(12000, false);
chain(12000, true);
echo gc_collect_cycles(), "\n";
for ($i = 0; $i < 10500; $i++) { $link = new Link; $link->next = $link; }
echo gc_collect_cycles(), "\n";
--EXPECT--
12000
499
