--TEST--
Asking for types and setting them
--FILE--
<?php
foreach (["int", "float", "bool", "array", "object", "null", "resource"] as $type) {
    $value = "1.5x";
    var_dump(settype($value, $type), gettype($value), is_scalar($value));
}
var_dump(intval("0x1f", 0), intval("-017", 0), intval("zz", 36), intval(12.9, 2), floatval("1e2x"), boolval("0.0"), strval(1e100));
--EXPECT--
bool(true)
string(7) "integer"
bool(true)
bool(true)
string(6) "double"
bool(true)
bool(true)
string(7) "boolean"
bool(true)
bool(true)
string(5) "array"
bool(false)
bool(true)
string(6) "object"
bool(false)
bool(true)
string(4) "NULL"
bool(false)

Warning: settype(): Cannot convert to resource type in test.php on line 4
bool(false)
string(6) "string"
bool(true)
int(31)
int(-15)
int(1295)
int(12)
float(100)
bool(true)
string(8) "1.0E+100"
