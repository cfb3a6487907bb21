--TEST--
parse_str builds nested arrays, or sets the caller's variables
--FILE--
<?php
parse_str('a=1&b[]=2&b[]=3&c[x][0]=a+b%21&d.e f=5&g[h=6&a[]=7&=8&i', $result);
echo json_encode($result), "\n";
function local() {
    $list = $shared = [1];
    parse_str('name=Bo&list[]=2');
    echo json_encode([$name, $list, $shared]), "\n";
}
local();
?>
--EXPECT--
{"a":["7"],"b":["2","3"],"c":{"x":["a b!"]},"d_e_f":"5","g_h":"6","i":""}
["Bo",[1,"2"],[1,"2"]]
