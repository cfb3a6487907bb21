--TEST--
sscanf gives a list or fills variables, and refuses a bad format
--FILE--
<?php
echo json_encode([
    sscanf('age: 12 name: Bo', 'age: %d name: %s'),
    sscanf('#ff8000', '#%2x%2x%2x'),
    sscanf('0x1A 017 -1 1.5e3', '%i %i %u %f'),
    sscanf('abc-12', '%[a-c]%c%n%*d%s'),
    sscanf('a b', '%2$s %1$s'),
    sscanf('', '%d'),
]), "\n";
var_dump(sscanf('7 x', '%d %d', $a, $b), $a, $b, sscanf('', '%d', $a));
set_error_handler(function ($level, $message) { echo $message, "\n"; });
foreach (['%z', '%[a', '%d%1$d', '%d%d', '%*d'] as $format) {
    var_dump(sscanf('1', $format, $a));
}
?>
--EXPECT--
[[12,"Bo"],[255,128,0],[26,15,"18446744073709551615",1500],["abc","-",4,null],["b","a"],null]
int(1)
int(7)
NULL
int(-1)
sscanf(): Bad scan conversion character "z"
int(-1)
sscanf(): Unmatched [ in format string
int(-1)
sscanf(): cannot mix "%" and "%n$" conversion specifiers
int(-1)
sscanf(): Different numbers of variable names and field specifiers
int(-1)
sscanf(): Variable is not assigned by any conversion specifiers
int(-1)
