<?php
// closures.php

$step = 1;
$total = 0;
$add = function () use ($step, &$total) {
    $total += $step;
};
$step = 100;
$add();
echo $total, "\n";
