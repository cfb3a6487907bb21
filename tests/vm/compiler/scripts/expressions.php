<?php
echo 2 ** 10, 1 / 0, "a" . 1.5, -$a, $a > 1, $a == true, strlen("abc"), PHP_INT_SIZE;
echo $a && $b, true || $b, $a ?: $b, $a < $b ? 1 : 2;
echo "$a", "a$b", "$a, {$b["$a-$b"]} and
    $c!";
$constant = [1, "2" => [__LINE__], "k" => "abc"[1]];
$built = [$a, "k" => &$b];
print (int) $a or exit(is_int($a));
$folded_again = [[self::class], $a];
