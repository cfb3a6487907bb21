--TEST--
docref_root links an HTML error to the manual
--INI--
html_errors=1
docref_root=/manual/
docref_ext=.html
--FILE--
<?php
str_repeat('a', -1);
--EXPECT--
<br />
<b>Warning</b>:  str_repeat() [<a href='/manual/function.str-repeat.html'>function.str-repeat.html</a>]: Second argument has to be greater than or equal to 0 in <b>test.php</b> on line <b>2</b><br />
