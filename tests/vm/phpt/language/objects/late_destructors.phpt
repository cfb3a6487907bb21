--TEST--
An object that a destructor makes at shutdown is destructed too
--FILE--
<?php
class Late { function __destruct() { echo "late\n"; } }
class Maker { function __destruct() { $this->made = new Late; echo "maker\n"; } }
class Keeper { static $kept; }
$first = new Keeper;
Keeper::$kept = new Maker;
--EXPECT--
maker
late
