--TEST--
Taking URLs apart and building queries
--FILE--
<?php
foreach (["http://me:pw@host:8080/p?q=1#f", "//host/p", "host:80", "mailto:a@b", "file:///c:/x", "/p?x=a:1", "http://[::1]/", "http://host:99999"] as $url) echo json_encode(parse_url($url)), "\n";
var_dump(parse_url("http://a/b", PHP_URL_QUERY), urlencode("a b~é"), rawurlencode("a b~"), urldecode("a+b%2"), rawurldecode("a+%41"));
var_dump(http_build_query(["a b" => [1, "k" => false], 7 => "x y", "n" => null], "p", ";", PHP_QUERY_RFC3986));
--EXPECT--
{"scheme":"http","host":"host","port":8080,"user":"me","pass":"pw","path":"\/p","query":"q=1","fragment":"f"}
{"host":"host","path":"\/p"}
{"host":"host","port":80}
{"scheme":"mailto","path":"a@b"}
{"scheme":"file","path":"c:\/x"}
{"path":"\/p","query":"x=a:1"}
{"scheme":"http","host":"[::1]","path":"\/"}
false
NULL
string(12) "a+b%7E%C3%A9"
string(6) "a%20b~"
string(5) "a b%2"
string(3) "a+A"
string(38) "a%20b%5B0%5D=1;a%20b%5Bk%5D=0;p7=x%20y"
