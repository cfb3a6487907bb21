<?php
// cycles.php

class Node
{
    public $next;

    public function __destruct()
    {
        echo "destroyed\n";
    }
}

$alone = new Node;
unset($alone);

$a = new Node;
$b = new Node;
$a->next = $b;
$b->next = $a;
unset($a);
unset($b);
gc_collect_cycles();
echo "done\n";
