# 13. Cycles and the collector
# A value is freed at the moment that its refcount reaches zero. An object's destructor runs
# then, in the middle of the opline that let go of it.
list cycles.php:14,24
break 15
run
explain

# These two objects hold each other, so each has a refcount of 2.
advance 21
holders $a
info heap

# After both variables are unset, each count is still 1. No variable leads to the objects, but
# counting alone will never free them.
advance 23
info heap

# So an array or object that loses a holder and lives on is noted in the root buffer. When the
# buffer's 10,000 places are full, or on request, the collector tries a deletion in three phases.
stepi
explain

# gc_mark_grey has painted grey all that the roots lead to, and has taken away the counts that
# come from inside. This object is left with none.
tbreak gc_scan
continue
print ref->gc.refcount
print ref->gc.u.v.gc_info

# gc_scan has painted it white. Had it kept a count, gc_scan_black would have given back the counts
# of all that it holds. Now the white values are gathered, and then freed.
tbreak gc_collect_white
continue
print ref->gc.refcount
print ref->gc.u.v.gc_info

# Both objects have been freed, and no garbage is left.
tbreak cycles.php:24
continue
info heap
continue
