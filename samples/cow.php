<?php
// cow.php

$a = [1, 2, 3];
$b = $a;
$box = ["inner" => $a];
$b[0] = 9;
$b[1] = 8;
echo $a[0], " ", $b[0], "\n";
