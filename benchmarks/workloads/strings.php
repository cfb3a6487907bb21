<?php
// Building strings, and taking them apart by byte and with built-ins.
$html = '';
for ($i = 0; $i < 40000; $i++) {
    $class = $i % 2 ? 'odd' : 'even';
    $html .= "<li class=\"$class\">" . $i . '</li>' . "\n";
}
$tags = 0;
for ($i = 0, $length = 300000; $i < $length; $i++) {
    if ($html[$i] === '<') $tags++;
}
$seen = [];
foreach (explode("\n", substr($html, 0, 400000)) as $line) {
    $word = strtoupper(substr(trim($line, '</li>'), 8, 3));
    $seen[$word] = (isset($seen[$word]) ? $seen[$word] : 0) + strlen(str_replace('li', 'item', $line));
    $last = sprintf('%05d:%s', strpos($line, '>'), $word);
}
$result = strlen($html) . " $tags $last " . array_sum($seen);
echo $result, "\n";
