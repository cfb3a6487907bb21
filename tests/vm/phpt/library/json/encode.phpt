--TEST--
json_encode with its options and errors
--FILE--
<?php
class Point implements JsonSerializable { function jsonSerialize() { return ['x' => 1.0]; } }
class Hidden { public $shown = []; protected $no = 1; private $never = 2; }
$value = ['<a href="/é">\'&😀', "\x01\n", '12', 1e25, new Point, new Hidden, [1 => 'a']];
$options = [0, JSON_HEX_TAG | JSON_HEX_AMP | JSON_HEX_APOS | JSON_HEX_QUOT, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE,
    JSON_NUMERIC_CHECK | JSON_PRESERVE_ZERO_FRACTION, JSON_FORCE_OBJECT, JSON_PRETTY_PRINT];
foreach ($options as $option) echo json_encode($value, $option), "\n";
$loop = new stdClass;
$loop->loop = $loop;
foreach ([["\xff"], [NAN], [STDIN], $loop, [[[[1]]]]] as $bad) {
    var_dump(json_encode($bad, 0, 3));
    echo json_encode($bad, JSON_PARTIAL_OUTPUT_ON_ERROR, 3), ' ', json_last_error_msg(), "\n";
}
--EXPECT--
["<a href=\"\/\u00e9\">'&\ud83d\ude00","\u0001\n","12",1.0e+25,{"x":1},{"shown":[]},{"1":"a"}]
["\u003Ca href=\u0022\/\u00e9\u0022\u003E\u0027\u0026\ud83d\ude00","\u0001\n","12",1.0e+25,{"x":1},{"shown":[]},{"1":"a"}]
["<a href=\"/é\">'&😀","\u0001\n","12",1.0e+25,{"x":1},{"shown":[]},{"1":"a"}]
["<a href=\"\/\u00e9\">'&\ud83d\ude00","\u0001\n",12,1.0e+25,{"x":1.0},{"shown":[]},{"1":"a"}]
{"0":"<a href=\"\/\u00e9\">'&\ud83d\ude00","1":"\u0001\n","2":"12","3":1.0e+25,"4":{"x":1},"5":{"shown":{}},"6":{"1":"a"}}
[
    "<a href=\"\/\u00e9\">'&\ud83d\ude00",
    "\u0001\n",
    "12",
    1.0e+25,
    {
        "x": 1
    },
    {
        "shown": []
    },
    {
        "1": "a"
    }
]
bool(false)
[null] Malformed UTF-8 characters, possibly incorrectly encoded
bool(false)
[0] Inf and NaN cannot be JSON encoded
bool(false)
[null] Type is not supported
bool(false)
{"loop":{"loop":null}} Recursion detected
bool(false)
[[[[1]]]] Maximum stack depth exceeded
