<?php
// comparison.php

$hash = "0e10";
$guess = "0000";
$word = "abc";
var_dump($hash == $guess);
var_dump($hash === $guess);
var_dump($word == 0);
var_dump($word == $guess);
