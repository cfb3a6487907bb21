--TEST--
An alias cannot take a reserved name
--FILE--
<?php
class A {}
class_alias("A", "int");
--EXPECT--
Fatal error: Cannot use 'int' as class name as it is reserved in test.php on line 3
