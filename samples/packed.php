<?php
// packed.php

$a = [];
$a[] = "zero";
$a[] = "one";
unset($a[0]);
$a["key"] = "two";
unset($a["key"]);
echo count($a), "\n";
