--TEST--
The next file opened takes the place of a closed standard stream
--FILE--
<?php
$screen = fopen('php://stdout', 'w');
register_shutdown_function(function () use ($screen) {
    echo "unseen";
    fwrite($screen, "log: " . file_get_contents('log') . "\n");
    unlink('log');
});
fclose(STDIN);
fclose(STDOUT);
$in = fopen(__FILE__, 'r');
fwrite($screen, var_export(@fopen('php://stdout', 'w'), true) . "\n");
$log = fopen('log', 'w');
echo "one ";
fwrite($log, "two ");
echo ftell($log), " ", fread(fopen('php://stdin', 'r'), 5);
$copy = fopen('php://stdout', 'w');
fclose($log);
fwrite($copy, " three");
echo "this ends the script";
fwrite($screen, "not reached\n");
--EXPECT--
false
log: one two 4 <?php three
