--TEST--
strip_tags removes tags, comments and code, and keeps the allowed tags
--FILE--
<?php
$texts = [
    '<p class="a>b">One <B>two</B></p> 1 < 2 > 0',
    'a<!-- <b> -- -->b<!DOCTYPE x>c<?xml v="1"?>d',
    'a<?php echo "?>", f(1 ?> 2); ?>b<br/>c<b <i> >d<open',
];
foreach ($texts as $text) {
    var_dump(strip_tags($text), strip_tags($text, '<b><br>'));
}
?>
--EXPECT--
string(17) "One two 1 < 2 > 0"
string(24) "One <B>two</B> 1 < 2 > 0"
string(4) "abcd"
string(4) "abcd"
string(4) "abcd"
string(15) "ab<br/>c<b i >d"
