<?php
// Exceptions that are thrown through a few frames, with catch and finally.
class TooLarge extends RuntimeException {}
function check($n) {
    if ($n % 3 == 0) throw new TooLarge("$n is too large", $n % 7);
    return $n;
}
function guarded($n, &$cleanups) {
    try {
        return check($n);
    } finally {
        $cleanups++;
    }
}
$cleanups = $sum = 0;
for ($i = 0; $i < 75000; $i++) {
    try {
        $sum += guarded($i, $cleanups);
    } catch (LogicException $e) {
        $sum = -1;
    } catch (TooLarge $e) {
        $sum += $e->getCode() + strlen($e->getMessage());
    }
}
$result = "$sum $cleanups";
echo $result, "\n";
