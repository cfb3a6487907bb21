<?php
// references.php

$a = 1;
$b = &$a;
$b = 2;
unset($b);

$list = [1, 2];
$first = &$list[0];
$copy = $list;
$copy[0] = 100;
echo $list[0], "\n";
