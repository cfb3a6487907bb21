<?php
// generators.php

function countdown($n)
{
    while ($n > 0) {
        yield $n;
        $n--;
    }
}

$numbers = countdown(2);
foreach ($numbers as $number) {
    echo $number, "\n";
}
