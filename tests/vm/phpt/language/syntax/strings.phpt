--TEST--
Escapes, interpolation, heredocs and nowdocs
--FILE--
<?php
$a = ['k' => 'key', 1 => 'one', '01' => 'text']; $o = new stdClass; $o->class = 'prop'; $n = 'a';
echo bin2hex("\x41\X4\101\400\e\u{4e2d}\u{d800}\u\q\$\{"), ' ', 'a\\b\'c\n', b"d", "\n";
echo "$a[k] $a[1] $a[01] $o->class $o->class->x ${n} ${a['k']} {$a['k']} {${$n}[1]} $ {$n}{ $n\n";
echo <<<TEXT
  TEXT; "$n" \" {$a[<<<'KEY'
k
KEY
]}
TEXTS
TEXT;
echo <<<'RAW'

$n \n
RAW
. <<<"EMPTY"
EMPTY
, __LINE__;
--EXPECT--
410441001be4b8adeda0805c755c71245c7b a\b'c\nd
key one text prop prop->x a key key one $ a{ a
  TEXT; "a" \" key
TEXTS
$n \n18
