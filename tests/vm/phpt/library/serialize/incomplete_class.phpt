--TEST--
An unknown or forbidden class gives an incomplete object, which can be written again
--FILE--
<?php
class Known {}
$object = unserialize('O:7:"Unknown":1:{s:1:"a";i:1;}');
var_dump($object, $object->a, serialize($object));
foreach ([false, ['KNOWN'], ['Other']] as $allowed) {
    echo get_class(unserialize('O:5:"Known":0:{}', ['allowed_classes' => $allowed])), "\n";
}
$object->method();
--EXPECT--
Notice: main(): The script tried to execute a method or access a property of an incomplete object. Please ensure that the class definition "Unknown" of the object you are trying to operate on was loaded _before_ unserialize() gets called or provide a __autoload() function to load the class definition  in test.php on line 4
object(__PHP_Incomplete_Class)#1 (2) {
  ["__PHP_Incomplete_Class_Name"]=>
  string(7) "Unknown"
  ["a"]=>
  int(1)
}
NULL
string(30) "O:7:"Unknown":1:{s:1:"a";i:1;}"
__PHP_Incomplete_Class
Known
__PHP_Incomplete_Class

Fatal error: main(): The script tried to execute a method or access a property of an incomplete object. Please ensure that the class definition "Unknown" of the object you are trying to operate on was loaded _before_ unserialize() gets called or provide a __autoload() function to load the class definition  in test.php on line 8
