--TEST--
Two generators can yield from one, and both learn how it ended
--FILE--
<?php
function source($fail) { yield 1; yield 2; if ($fail) throw new Exception("broken"); return "end"; }
function reader($name, $source) {
    try { echo $name, " got ", (yield from $source), "\n"; } catch (Exception $e) { echo $name, " ", get_class($e), "\n"; }
    yield "last of $name";
}
foreach ([false, true] as $fail) {
    $s = source($fail);
    $a = reader("a", $s); $b = reader("b", $s);
    var_dump($a->current(), $b->current());
    $a->next();
    var_dump($b->current());
    $b->next();
    var_dump($b->current(), $a->current());
}
--EXPECT--
a got b got int(1)
int(1)
int(2)
end
string(9) "last of b"
int(2)
a got b got int(1)
int(1)
int(2)
b Exception
a ClosedGeneratorException
string(9) "last of b"
string(9) "last of a"
