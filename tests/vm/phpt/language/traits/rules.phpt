--TEST--
insteadof picks a method, and as renames it or changes its visibility
--FILE--
<?php
trait Hello { function say() { return "hello from " . __TRAIT__ . " in " . __CLASS__; } }
trait World {
    static $made = 0;
    public $planet = "earth";
    function say() { return "world"; }
    function __toString() { return $this->planet . static::$made++; }
    abstract function name();
}
class Base { function say() { return "base"; } }
class Greeter extends Base {
    use Hello, World { Hello::say insteadof World; World::say as protected sayWorld; }
    public $planet = "earth";
    function name() { return $this->sayWorld(); }
}
$greeter = new Greeter;
echo $greeter->say(), " ", $greeter->name(), " $greeter $greeter ", World::$made, "\n";
echo implode(",", get_class_methods($greeter)), "\n";
$greeter->sayWorld();
--EXPECT--
hello from Hello in Greeter world earth0 earth1 0
name,say,__toString

Fatal error: Uncaught Error: Call to protected method Greeter::sayWorld() from context '' in test.php:19
Stack trace:
#0 {main}
  thrown in test.php on line 19
