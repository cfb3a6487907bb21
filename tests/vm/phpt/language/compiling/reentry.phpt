--TEST--
An error handler can compile while the compiler is in a class, a loop and a namespace
--FILE--
<?php
set_error_handler(function ($level, $message, $file, $line) {
    echo "line $line: $message\n";
    static $n = 0;
    $n++;
    echo eval("class Made$n {} return Made$n::class . '[' . __NAMESPACE__ . __CLASS__ . ']';"), "\n";
});
eval('namespace N; use X\Y;
class A {
    private function __get($name) {}
    function m() { foreach ([1] as $v) { $text = "a" . []; break; } return [$text, Y::class, __CLASS__]; }
}');
print_r((new N\A)->m());
--EXPECT--
line 3: The magic method __get() must have public visibility and cannot be static
Made1[]
line 4: Array to string conversion
Made2[]
Array
(
    [0] => aArray
    [1] => X\Y
    [2] => N\A
)
