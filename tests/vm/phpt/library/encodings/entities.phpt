--TEST--
htmlentities and html_entity_decode follow the flags and the character set
--FILE--
<?php
foreach ([ENT_COMPAT, ENT_QUOTES | ENT_XHTML, ENT_QUOTES | ENT_XML1] as $flags) {
    echo htmlentities("<é 'x' \"€\" 日 &amp;", $flags), "\n";
}
var_dump(htmlentities("\xe9 &amp;", ENT_COMPAT, 'ISO-8859-1', false), htmlentities("\xe9"));
foreach ([ENT_NOQUOTES, ENT_QUOTES, ENT_QUOTES | ENT_HTML5] as $flags) {
    echo html_entity_decode('&eacute;&#x41;&#39;&apos;&quot;&#128;&check;&amp;lt;', $flags), "\n";
}
echo bin2hex(html_entity_decode('&eacute;&euro;', ENT_COMPAT, 'ISO-8859-1')), "\n";
?>
--EXPECT--
&lt;&eacute; 'x' &quot;&euro;&quot; 日 &amp;amp;
&lt;&eacute; &#039;x&#039; &quot;&euro;&quot; 日 &amp;amp;
&lt;é &apos;x&apos; &quot;€&quot; 日 &amp;amp;
string(14) "&eacute; &amp;"
string(0) ""
éA&#39;&apos;&quot;&#128;&check;&lt;
éA'&apos;"&#128;&check;&lt;
éA''"&#128;✓&lt;
e9266575726f3b
