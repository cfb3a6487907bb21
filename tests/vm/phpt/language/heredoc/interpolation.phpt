--TEST--
Heredocs interpolate, and nowdocs do not
--FILE--
<?php
$name = "world";
$map = ["k" => "v", 3 => "three"];
$o = (object) ["p" => "prop"];
echo <<<TEXT
Hello $name, $map[k] $map[3] {$map['k']} $o->p ${name} \$name "\x41\u{e9}"
  TEXT is not the end
TEXT;
echo "\n", <<<'RAW'
$name \n
RAW;
class A { const DOC = <<<C
constant
C;
}
var_dump(A::DOC, <<<EMPTY
EMPTY
);
--EXPECT--
Hello world, v three v prop world $name "Aé"
  TEXT is not the end
$name \nstring(8) "constant"
string(0) ""
