<?php
// frames.php

function area($width, $height) {
    $result = $width * $height + 1;
    return $result;
}

echo area(3, 4, "extra"), "\n";
