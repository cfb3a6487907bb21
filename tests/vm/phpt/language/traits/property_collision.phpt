--TEST--
Two traits cannot give a property different defaults
--FILE--
<?php
trait A { public $x = 1; }
trait B { public $x = 2; }
class C { use A, B; }
--EXPECT--
Fatal error: A and B define the same property ($x) in the composition of C. However, the definition differs and is considered incompatible. Class was composed in test.php on line 4
