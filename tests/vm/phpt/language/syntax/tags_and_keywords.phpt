--TEST--
Tags, comments, letter case and keywords as member names
--FILE--
<?PHP
CLASS Shelf { CONST LIST = 1; public $new = 2; static Function print() { Return __function__; } }
Echo Shelf::LIST, (new Shelf)-> new, Shelf::print(), ( Integer ) '7x', 1 <> 2; // ends at ?> text
<?= 1, 2 ?>

<? if (true): # short tag ?>
inside
<?php endif; /* a
comment */ echo __LINE__, ' ', substr(file_get_contents(__FILE__), __COMPILER_HALT_OFFSET__);
__halt_compiler(); not ' code
--EXPECT--
12print71 text
12
inside
9  not ' code
