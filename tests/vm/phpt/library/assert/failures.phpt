--TEST--
What a failed assertion does under each option
--FILE--
<?php
$n = 1;
var_dump(assert($n > 1), assert('$n > 2'), assert(false, "described"), assert('$n == 1'));
assert_options(ASSERT_CALLBACK, function ($file, $line, $code, $description = null) { echo "line $line: $code | $description\n"; });
var_dump(assert_options(ASSERT_WARNING, 0));
assert('0');
ini_set("assert.exception", "1");
try { assert($n === "1"); } catch (AssertionError $e) { echo $e->getMessage(), "\n"; }
try { assert(false, new DomainException("own")); } catch (DomainException $e) { echo $e->getCode(), "\n"; }
ini_set("zend.assertions", "0");
var_dump(assert(print "skipped"), ini_set("zend.assertions", "-1"));
--EXPECT--
Warning: assert(): assert($n > 1) failed in test.php on line 3

Warning: assert(): Assertion "$n > 2" failed in test.php on line 3

Warning: assert(): described failed in test.php on line 3
bool(false)
bool(false)
bool(false)
bool(true)
int(1)
line 6: 0 | 
line 8:  | assert($n === '1')
assert($n === '1')
line 9:  | DomainException: own in test.php:9
Stack trace:
#0 {main}
0

Warning: zend.assertions may be completely enabled or disabled only in php.ini in test.php on line 11
bool(true)
bool(false)
