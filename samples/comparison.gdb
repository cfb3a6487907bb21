# 9. Loose comparison
# Two strings that both look like numbers are compared by == as numbers. "0e10" is zero times
# ten to the tenth, and "0000" is zero.
list comparison.php:4,10
break ZEND_IS_EQUAL_SPEC_CV_CV_HANDLER
break ZEND_IS_IDENTICAL_SPEC_CV_CV_HANDLER
break ZEND_IS_EQUAL_SPEC_CV_CONST_HANDLER
run
explain

# === converts nothing: it compares the types, and then the bytes.
continue
explain

# Against an integer, PHP 7 makes a number of any string. One that starts with no number is 0.
# (PHP 8 changed this.)
continue
explain

# Against a string, "abc" is no number, so the bytes decide. Thus "abc" == 0 and 0 == "0000",
# but "abc" != "0000".
continue
explain
continue
