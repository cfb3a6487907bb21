--TEST--
__sleep, __wakeup and Serializable
--FILE--
<?php
class Sleeper {
    public $a = 1; protected $b = 2; private $c = 3; public $skipped = 4;
    function __sleep() { return ['a', 'b', 'c', 'missing']; }
    function __wakeup() { echo "awake with $this->c\n"; }
}
class Box implements Serializable {
    public $content;
    function serialize() { return serialize($this->content); }
    function unserialize($data) { $this->content = unserialize($data); }
}
$box = new Box;
$box->content = $sleeper = new Sleeper;
$text = serialize([$sleeper, $box]);
echo strtr($text, "\0", '~'), "\n";
list($sleeper, $box) = unserialize($text);
var_dump($sleeper === $box->content);
try {
    serialize(function () {});
} catch (Exception $e) {
    echo $e->getMessage(), "\n";
}
--EXPECT--
Notice: serialize(): "missing" returned as member variable from __sleep() but does not exist in test.php on line 14
a:2:{i:0;O:7:"Sleeper":4:{s:1:"a";i:1;s:4:"~*~b";i:2;s:10:"~Sleeper~c";i:3;s:7:"missing";N;}i:1;C:3:"Box":4:{r:2;}}
awake with 3
bool(true)
Serialization of 'Closure' is not allowed
