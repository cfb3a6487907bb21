<?php
function control($rows) {
    foreach ($rows as $key => list($cell)) {
        switch (f($cell)) {
            case 1: continue 2;
            default: break;
            case 2: return $key;
        }
        for ($i = 0, $j = 1; ; $i++) goto done;
    }
    done:
    do { if ($i) echo 1; elseif ($j) echo 2; else break; } while ($i);
    try {
        while ($i) try { break; } finally { echo "inner"; }
    } catch (A $e) {
    } catch (B $e) {
    } finally {
        try { return 1; } finally { echo "last"; }
    }
}
declare(ticks=2) { echo 1; }
