<?php
// A real library: Parsedown converts a document. It takes the library's path.
require $argv[1];
$markdown = file_get_contents(__DIR__ . '/document.md');
$parser = new Parsedown;
$html = '';
for ($i = 0; $i < 100; $i++) $html .= $parser->text(str_replace('NUMBER', $i, $markdown));
$result = md5($html);
echo $result, "\n";
