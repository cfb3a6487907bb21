--TEST--
Bailing out still reports the pending AssertionError
--INI--
assert.bail=1
assert.exception=1
--FILE--
<?php
try { assert(false); } catch (AssertionError $e) { echo "caught"; }
--EXPECT--
Fatal error: Uncaught AssertionError: assert(false) in test.php:2
Stack trace:
#0 test.php(2): assert(false, 'assert(false)')
#1 {main}
  thrown in test.php on line 2
