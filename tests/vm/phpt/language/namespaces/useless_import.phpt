--TEST--
Importing a global name into the global namespace is warned about
--FILE--
<?php
use Exception;
use function strlen;
echo strlen(Exception::class);
--EXPECT--
Warning: The use statement with non-compound name 'Exception' has no effect in test.php on line 2

Warning: The use statement with non-compound name 'strlen' has no effect in test.php on line 3
9
