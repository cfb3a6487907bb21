<?php
// compiling.php

$price = 7;
$total = $price + 2 * 3;
if ($total > 10) echo "dear\n";
