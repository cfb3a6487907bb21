--TEST--
The C locale can be chosen, and one that is not installed cannot
--FILE--
<?php
var_dump(setlocale(LC_ALL, 'C'), setlocale(LC_NUMERIC, 0), setlocale(LC_ALL, 'xx_XX'));
var_dump(setlocale(LC_TIME, ['xx_XX', 'POSIX']), setlocale(LC_TIME, 'xx_XX', 'C'));
echo json_encode(localeconv()), "\n";
?>
--EXPECT--
string(1) "C"
string(1) "C"
bool(false)
string(1) "C"
string(1) "C"
{"decimal_point":".","thousands_sep":"","int_curr_symbol":"","currency_symbol":"","mon_decimal_point":"","mon_thousands_sep":"","positive_sign":"","negative_sign":"","int_frac_digits":127,"frac_digits":127,"p_cs_precedes":127,"p_sep_by_space":127,"n_cs_precedes":127,"n_sep_by_space":127,"p_sign_posn":127,"n_sign_posn":127,"grouping":[],"mon_grouping":[]}
