--TEST--
Nothing after __halt_compiler is parsed
--FILE--
<?php
echo __COMPILER_HALT_OFFSET__, " ", constant("__COMPILER_HALT_OFFSET__");
__halt_compiler(); } not { PHP
--EXPECT--
98 98
