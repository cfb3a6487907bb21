<?php
// handlers.php

$a = 1;
$b = $a;
$c = $a + $b;
echo $c, "\n";
