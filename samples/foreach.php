<?php
// foreach.php

$list = [1, 2, 3];
foreach ($list as &$item) {
    $item *= 10;
}
foreach ($list as $item) {
    echo implode(" ", $list), "\n";
}
