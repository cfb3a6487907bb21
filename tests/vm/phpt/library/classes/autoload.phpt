--TEST--
Autoloaders are tried in order until the class exists
--FILE--
<?php
function __autoload($name) { echo "legacy $name\n"; }
class_exists("First");
class Loader { function load($name) { echo "method $name\n"; if ($name == "Found") eval("class Found {}"); } }
$loader = new Loader;
$closure = function ($name) { echo "closure $name\n"; class_exists($name); };
spl_autoload_register([$loader, "load"]);
spl_autoload_register([$loader, "load"]);
spl_autoload_register($closure, true, true);
var_dump(count(spl_autoload_functions()), new Found, class_exists("not valid"), class_exists("\\Lost"));
var_dump(spl_autoload_unregister($closure), spl_autoload_unregister([new Loader, "load"]));
foreach (["nothing", ["Loader", "load"], [$loader, "nothing"], 5] as $bad) {
    try { spl_autoload_register($bad); } catch (LogicException $e) { echo $e->getMessage(), "\n"; }
}
new Lost;
--EXPECT--
legacy First
closure Found
method Found
closure Lost
method Lost
int(2)
object(Found)#3 (0) {
}
bool(false)
bool(false)
bool(true)
bool(false)
Function 'nothing' not found (function 'nothing' not found or invalid function name)
Passed array specifies a non static method but no object (non-static method Loader::load() should not be called statically)
Passed array does not specify an existing method (class 'Loader' does not have a method 'nothing')
Illegal value passed (no array or string given)
method Lost

Fatal error: Uncaught Error: Class 'Lost' not found in test.php:15
Stack trace:
#0 {main}
  thrown in test.php on line 15
