--TEST--
Each kind of loop, with break and continue over several levels
--FILE--
<?php
for ($i = 0, $j = 5; print("."), $i < $j; $i++, $j--) echo $i;
echo "\n";
do { echo "once\n"; continue; } while (false);
$n = 0;
while (true):
    foreach ([1, 2, 3] as $v) {
        for (;;) {
            if ($v == 2 && ++$n < 3) continue 3;
            if ($v == 3) break 3;
            echo "$n:$v ";
            break;
        }
    }
endwhile;
--EXPECT--
.0.1.2.
once
0:1 1:1 2:1 3:2
