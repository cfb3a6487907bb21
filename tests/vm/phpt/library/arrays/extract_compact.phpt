--TEST--
extract names its variables by its mode, and compact gathers them
--FILE--
<?php
function variables($mode) {
    $old = 'kept';
    extract(['old' => 1, 'fresh' => 2, 3 => 3, 'not valid' => 4], $mode, 'p');
    unset($mode);
    return get_defined_vars();
}
for ($mode = EXTR_OVERWRITE; $mode <= EXTR_IF_EXISTS; $mode++) echo json_encode(variables($mode)), "\n";
$source = ['linked' => 1];
extract($source, EXTR_REFS);
$linked++;
echo json_encode(compact('source', ['linked', ['unknown', 'mode']])), "\n";
var_dump(extract([], 99), extract([], EXTR_PREFIX_ALL));
--EXPECT--
{"old":1,"fresh":2}
{"old":"kept","fresh":2}
{"old":"kept","p_old":1,"fresh":2}
{"old":"kept","p_old":1,"p_fresh":2,"p_3":3}
{"old":1,"fresh":2,"p_3":3}
{"old":"kept","p_old":1}
{"old":1}
{"source":{"linked":2},"linked":2,"mode":7}

Warning: extract(): Invalid extract type in test.php on line 13

Warning: extract(): specified extract type requires the prefix parameter in test.php on line 13
NULL
NULL
