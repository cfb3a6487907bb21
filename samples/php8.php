<?php
// php8.php

$list = range(1, 3);
$empty = [];
$also = [];
$also[] = 1;

class Counter { public int $n = 1; }
$counter = new Counter;
$alias = &$counter->n;
try {
    $alias = "many";
} catch (TypeError $error) {
    echo $error->getMessage(), "\n";
}
echo $alias, "\n";
