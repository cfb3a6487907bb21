--TEST--
Settings can be read, changed and restored
--INI--
precision=5
error_reporting=E_ALL & ~(E_NOTICE | E_STRICT)
--FILE--
<?php
var_dump(error_reporting(), M_PI, ini_set("precision", "3"), M_PI);
ini_restore("precision");
var_dump(M_PI, ini_get("no.such"), ini_set("no.such", "1"), ini_set("short_open_tag", "0"), ini_get("error_log"));
var_dump(set_include_path("/a:/b"), set_include_path(""), get_include_path());
var_dump(php_sapi_name(), phpversion(), extension_loaded("JSON"), extension_loaded("mysqli"));
var_dump($argc, $argv === $_SERVER["argv"], $_GET, $GLOBALS["GLOBALS"]["argc"]);
--EXPECT--
int(30711)
float(3.14)
string(1) "5"
float(3.14)
float(3.1416)
bool(false)
bool(false)
bool(false)
string(0) ""
string(2) ".:"
bool(false)
string(5) "/a:/b"
string(3) "cli"
string(6) "7.0.12"
bool(true)
bool(false)
int(1)
bool(true)
array(0) {
}
int(1)
