--TEST--
Built-ins are listed in the order of their extensions, and constants by extension
--FILE--
<?php
function among(array $all, ...$names) { echo implode(' ', array_intersect($all, $names)), "\n"; }
const MINE = 1;
class Mine {}
among(get_declared_classes(), 'ArrayObject', 'Closure', 'Error', 'LogicException', 'Mine', 'stdClass');
among(get_declared_interfaces(), 'ArrayAccess', 'Countable', 'Throwable', 'Traversable');
among(get_defined_functions()['internal'], 'abs', 'date', 'json_encode', 'strlen');
$names = ['DATE_ATOM', 'E_ALL', 'JSON_HEX_TAG', 'MINE', 'M_PI', 'PHP_EOL', 'PREG_SET_ORDER', 'STDIN', 'TRUE'];
among(array_keys(get_defined_constants()), ...$names);
foreach (get_defined_constants(true) as $extension => $constants) {
    if (array_intersect(array_keys($constants), $names)) {
        echo "$extension: ";
        among(array_keys($constants), ...$names);
    }
}
--EXPECT--
stdClass Error Closure LogicException ArrayObject Mine
Traversable ArrayAccess Throwable Countable
strlen date json_encode abs
E_ALL TRUE PHP_EOL DATE_ATOM PREG_SET_ORDER JSON_HEX_TAG M_PI STDIN MINE
Core: E_ALL TRUE PHP_EOL STDIN
date: DATE_ATOM
pcre: PREG_SET_ORDER
json: JSON_HEX_TAG
standard: M_PI
user: MINE
