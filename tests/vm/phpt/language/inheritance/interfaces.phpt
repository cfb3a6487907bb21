--TEST--
Interfaces are inherited, with constants that cannot be overridden
--FILE--
<?php
interface Root { const ID = "root"; }
interface Left extends Root {}
interface Right extends Root {}
class Both implements Left, Right {}
class Child extends Both implements Right {}
echo Child::ID, " ", implode(",", class_implements("Child")), "\n";
var_dump(new Child instanceof Root, new stdClass instanceof Root);
class Rebel implements Left { const ID = 1; }
--EXPECT--
root Right,Root,Left
bool(true)
bool(false)

Fatal error: Cannot inherit previously-inherited or override constant ID from interface Left in test.php on line 9
