--TEST--
Escaping HTML
--FILE--
<?php
$text = "<a href='x'>\"é\" &amp; &nope; &#65;</a>";
var_dump(htmlspecialchars($text), htmlspecialchars($text, ENT_QUOTES, "UTF-8", false), htmlspecialchars("'", ENT_QUOTES | ENT_HTML5));
var_dump(htmlspecialchars("a\xffb"), htmlspecialchars("a\xffb", ENT_IGNORE), htmlspecialchars("a\xffb", ENT_SUBSTITUTE), htmlspecialchars("\1", ENT_DISALLOWED, "cp1252"));
var_dump(htmlspecialchars_decode("&lt;&amp;lt;&#39;&quot;&eacute;"), htmlspecialchars_decode("&#x27;", ENT_QUOTES));
--EXPECT--
string(73) "&lt;a href='x'&gt;&quot;é&quot; &amp;amp; &amp;nope; &amp;#65;&lt;/a&gt;"
string(75) "&lt;a href=&#039;x&#039;&gt;&quot;é&quot; &amp; &amp;nope; &#65;&lt;/a&gt;"
string(6) "&apos;"
string(0) ""
string(2) "ab"
string(5) "a�b"
string(8) "&#xFFFD;"
string(19) "<&lt;&#39;"&eacute;"
string(1) "'"
