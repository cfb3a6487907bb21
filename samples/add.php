<?php
// add.php

$str = "6";
$a = $str + 5;
echo $a, "\n";
var_dump($str);
