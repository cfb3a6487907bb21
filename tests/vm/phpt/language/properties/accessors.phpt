--TEST--
Magic accessors run once for each property, and then reach the real one
--FILE--
<?php
class Bag {
    private $hidden = 1;
    function __get($name) { echo "get $name\n"; return $this->$name; }
    function __set($name, $value) { echo "set $name\n"; $this->$name = $value; }
    function __isset($name) { echo "isset $name\n"; return isset($this->$name); }
    function __unset($name) { echo "unset $name\n"; unset($this->$name); }
}
$bag = new Bag;
var_dump($bag->hidden, $bag->missing);
$bag->hidden += 2;
$bag->{"fresh" . 1} = [1];
var_dump(isset($bag->hidden), empty($bag->hidden), $bag->nothing ?? "default");
$bag->hidden[] = 1;
unset($bag->hidden, $bag->fresh1, $bag->fresh1);
var_dump($bag);
--EXPECT--
get hidden
get missing

Notice: Undefined property: Bag::$missing in test.php on line 4
int(1)
NULL
get hidden
set hidden
set fresh1
isset hidden
isset hidden
get hidden
isset nothing
bool(true)
bool(false)
string(7) "default"
get hidden

Notice: Indirect modification of overloaded property Bag::$hidden has no effect in test.php on line 14

Warning: Cannot use a scalar value as an array in test.php on line 14
unset hidden
unset fresh1
object(Bag)#1 (0) {
}
