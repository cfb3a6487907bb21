--TEST--
define copies arrays, and refuses what is not a value
--FILE--
<?php
$inner = 1;
var_dump(define("TABLE", ["a" => &$inner, [2]]), define("Loose", "x", true), define("NS\\Sub\\Name", 3));
$inner = 5;
var_dump(TABLE, LOOSE, constant("ns\\sub\\Name"), defined("ns\\sub\\NAME"));
$loop = [];
$loop[] = &$loop;
var_dump(define("TABLE", 1), define("A::B", 1), define("LOOP", $loop), define("OBJECT", new stdClass));
var_dump(constant("Missing"), constant("tRuE"), array_keys(get_defined_constants(true)["user"]));
--EXPECT--
bool(true)
bool(true)
bool(true)
array(2) {
  ["a"]=>
  int(1)
  [0]=>
  array(1) {
    [0]=>
    int(2)
  }
}
string(1) "x"
int(3)
bool(false)

Notice: Constant TABLE already defined in test.php on line 8

Warning: Class constants cannot be defined or redefined in test.php on line 8

Warning: Constants cannot be recursive arrays in test.php on line 8

Warning: Constants may only evaluate to scalar values or arrays in test.php on line 8
bool(false)
bool(false)
bool(false)
bool(false)

Warning: constant(): Couldn't find constant Missing in test.php on line 9
NULL
bool(true)
array(3) {
  [0]=>
  string(5) "TABLE"
  [1]=>
  string(5) "Loose"
  [2]=>
  string(11) "NS\Sub\Name"
}
