--TEST--
After a ParseError, a syntax error names its token and does not quote it
--FILE--
<?php
foreach (['1 1;', '1 1;', 'a b;', 'f(', 'class ;', '1 (int);', "if <<<A\nA;\n"] as $code) {
    try { eval($code); } catch (ParseError $e) { echo $e->getMessage(), "\n"; }
}
--EXPECT--
syntax error, unexpected '1' (T_LNUMBER)
syntax error, unexpected integer number (T_LNUMBER)
syntax error, unexpected identifier (T_STRING)
syntax error, unexpected end of file
syntax error, unexpected ';', expecting identifier (T_STRING)
syntax error, unexpected (int) (T_INT_CAST)
syntax error, unexpected heredoc start (T_START_HEREDOC), expecting '('
