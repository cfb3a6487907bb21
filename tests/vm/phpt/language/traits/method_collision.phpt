--TEST--
Two traits cannot both supply a method
--FILE--
<?php
trait A { function f() {} }
trait B { function f() {} }
class C { use A, B; }
--EXPECT--
Fatal error: Trait method f has not been applied, because there are collisions with other trait methods on C in test.php on line 4
