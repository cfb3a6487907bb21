--TEST--
switch on constants, and on temporaries that it must free
--FILE--
<?php
class Noisy { function __destruct() { echo "freed\n"; } }
switch (true) { case 0: echo "no\n"; case "a": echo "truthy\n"; }
switch (false) { case 1: echo "no\n"; case []: echo "falsy\n"; }
switch ([1]) { case [2]: echo "no\n"; case [1]: echo "array\n"; }
switch (new Noisy) { default: echo "only default\n"; }
switch (new Noisy): case null: echo "no\n"; default: echo "with a case\n"; endswitch;
switch (new Noisy) {}
function leave() { switch (new Noisy) { case true: return "returned\n"; } }
echo leave();
--EXPECT--
truthy
falsy
array
freed
only default
with a case
freed
freed
freed
returned
