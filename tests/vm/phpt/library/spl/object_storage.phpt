--TEST--
SplObjectStorage maps objects to values, and its cycles are collected
--FILE--
<?php
class Item { function __construct($name) { $this->name = $name; } function __destruct() { echo "freed $this->name\n"; } }
class ByName extends SplObjectStorage { function getHash($item) { return $item->name; } }
$storage = new SplObjectStorage;
$storage[$a = new Item('a')] = 'first';
$storage->attach(new Item('b'));
foreach ($storage as $index => $item) echo $index, $item->name, json_encode($storage->getInfo()), "\n";
echo serialize($storage), "\n";
$named = new ByName;
$named->addAll($storage);
$named->detach(new Item('a'));
var_dump(count($named), $storage->removeAll($named), $storage[$a]);
try {
    $named->unserialize('x:i:2;O:4:"Item":1:{s:4:"name";s:1:"c";},N;;m:a:0:{}');
} catch (UnexpectedValueException $e) {
    echo $e->getMessage(), "\n";
}
$storage[$a] = $storage;
unset($a, $item, $named, $storage);
echo "unreachable\n";
gc_collect_cycles();
echo "collected\n";
--EXPECT--
0a"first"
1bnull
C:16:"SplObjectStorage":100:{x:i:2;O:4:"Item":1:{s:4:"name";s:1:"a";},s:5:"first";;O:4:"Item":1:{s:4:"name";s:1:"b";},N;;m:a:0:{}}
freed a
int(1)
int(1)
string(5) "first"
Error at offset 44 of 52 bytes
freed b
freed c
unreachable
freed a
collected
