--TEST--
A callback may not use buffers itself
--FILE--
<?php
ob_start(function ($text) { ob_start(); return $text; });
echo "lost";
ob_end_flush();
--EXPECT--
Fatal error: ob_start(): Cannot use output buffering in output buffering display handlers in test.php on line 2
