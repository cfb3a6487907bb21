<?php
// collisions.php

$t = ["id" => 0];
$t["Ez"] = 1;
$t["FY"] = 2;
$n = [64 => "a", 128 => "b", 8 => "c"];
unset($t["Ez"]);
echo $t["FY"] + count($n), "\n";
