--TEST--
Destructors run at the last release, and may keep their object or throw
--FILE--
<?php
class Phoenix { function __destruct() { echo "destruct\n"; $GLOBALS["kept"] = $this; } }
class Thrower { function __destruct() { throw new Exception("second"); } }
class Shy { private function __destruct() {} }
new Phoenix;
var_dump($kept);
$kept = null;
function fail() { $local = new Thrower; throw new Exception("first"); }
try { fail(); } catch (Exception $e) { echo $e->getMessage(), " after ", $e->getPrevious()->getMessage(), "\n"; }
try { new Shy; } catch (Error $e) { echo $e->getMessage(), "\n"; }
$last = new Shy;
--EXPECT--
destruct
object(Phoenix)#1 (0) {
}
second after first
Call to private Shy::__destruct() from context ''

Warning: Call to private Shy::__destruct() from context '' during shutdown ignored in Unknown on line 0
