--TEST--
Objects compare by properties, and cast through __toString
--FILE--
<?php
class P { public $x; function __construct($x) { $this->x = $x; } }
class S { function __toString() { return "text"; } function __debugInfo() { return ["shown" => 1]; } }
var_dump(new P(1) == new P("1"), new P(1) < new P(2), new P(1) == new S, new S == "text");
var_dump((int) new S, (float) new S, (string) new S, new S);
$a = new P(0); $a->x = $a;
$b = new P(0); $b->x = $b;
var_dump($a == $b);
--EXPECT--
bool(true)
bool(true)
bool(false)
bool(true)

Notice: Object of class S could not be converted to int in test.php on line 5

Notice: Object of class S could not be converted to float in test.php on line 5
int(1)
float(1)
string(4) "text"
object(S)#2 (1) {
  ["shown"]=>
  int(1)
}

Fatal error: Nesting level too deep - recursive dependency? in test.php on line 8
