--TEST--
foreach calls an Iterator's methods in order, through nested aggregates
--FILE--
<?php
class Counter implements Iterator {
    private $at;
    function rewind() { echo "rewind "; $this->at = 0; }
    function valid() { echo "valid "; return $this->at < 2; }
    function current() { echo "current "; return [$this->at]; }
    function key() { echo "key "; return "k$this->at"; }
    function next() { echo "next "; $this->at++; }
}
class Wrapper implements IteratorAggregate {
    function __construct($inner) { $this->inner = $inner; }
    function getIterator() { return $this->inner; }
}
foreach (new Wrapper(new Wrapper(new Counter)) as $key => $value) echo "$key=$value[0]\n";
try { foreach (new Wrapper(5) as $value); } catch (Exception $e) { echo $e->getMessage(), "\n"; }
$counter = new Counter;
try { foreach ($counter as &$value); } catch (Error $e) { echo $e->getMessage(), "\n"; }
class Bare implements Traversable {}
--EXPECT--
rewind valid current key k0=0
next valid current key k1=1
next valid Objects returned by Wrapper::getIterator() must be traversable or implement interface Iterator
An iterator cannot be used with foreach by reference

Fatal error: Class Bare must implement interface Traversable as part of either Iterator or IteratorAggregate in Unknown on line 0
