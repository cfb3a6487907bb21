--TEST--
htmlentities writes HTML5's names, and knows what single bytes stand for
--FILE--
<?php
echo htmlentities("fjord, a_b*[é] \u{a0}\u{2192}\u{3b5}\u{2242}\u{338} <\u{20d2} <'\">\t\n", ENT_HTML5), "\n";
echo htmlentities("'&amp; &no; &#65;", ENT_HTML5 | ENT_QUOTES, 'UTF-8', false), "\n";
echo htmlentities("&lt;\xc0\xb9", ENT_HTML5, 'cp1251'), "\n";
foreach (['ISO-8859-15', 'cp1252', 'macroman'] as $charset) {
    echo bin2hex(htmlentities("\x01\x7f\x81", ENT_DISALLOWED, $charset)), " ";
    echo bin2hex(htmlspecialchars("\x01\x7f\x81", ENT_DISALLOWED, $charset)), "\n";
}
--EXPECT--
&fjlig;ord&comma; a&lowbar;b&ast;&lbrack;&eacute;&rsqb; &nbsp;&srarr;&epsi;&nesim; &nvlt; &lt;'"&gt;&Tab;&NewLine;
&apos;&amp; &amp;no&semi; &#65;
&amp;lt&semi;&Acy;&numero;
262378464646443b262378464646443b262378464646443b 262378464646443b7f81
262378464646443b262378464646443b81 262378464646443b7f81
017f264172696e673b 262378464646443b7f81
