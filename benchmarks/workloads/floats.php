<?php
// Float loops: the Mandelbrot set, and a numeric integral.
function inside($cr, $ci) {
    $zr = $zi = 0.0;
    for ($i = 0; $i < 100 && $zr * $zr + $zi * $zi < 4.0; $i++) {
        $next = $zr * $zr - $zi * $zi + $cr;
        $zi = 2.0 * $zr * $zi + $ci;
        $zr = $next;
    }
    return $i == 100;
}
$count = 0;
for ($y = -1.0; $y < 1.0; $y += 0.02) {
    for ($x = -2.0; $x < 0.5; $x += 0.025) {
        if (inside($x, $y)) $count++;
    }
}
$area = 0.0;
for ($i = 0; $i < 100000; $i++) {
    $x = ($i + 0.5) / 100000;
    $area += sqrt(1 - $x * $x) / 100000;
}
$result = $count . ' ' . round(4 * $area, 6);
echo $result, "\n";
