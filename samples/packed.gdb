# 10. From a packed array to a hash table
# An empty array has no buckets. It gets them with its first element.
list packed.php:4,10
break 5
run
explain

# While its keys are rising integers that lie close together, the array is packed: key N is in
# bucket N, and nothing is hashed. nTableMask is minus the number of hash slots, the least there are.
advance 7
print $a.value.arr->u.flags & HASH_FLAG_PACKED
print (int) $a.value.arr->nTableMask

# unset leaves a hole: two buckets are used, for one element.
next
print $a.value.arr->nNumUsed
print $a.value.arr->nNumOfElements

# A string key has no bucket of its own number, so the array is converted.
explain

# Now there is a hash slot for each of the eight buckets, and the hole has been closed: key 1 has
# moved to bucket 0.
next
print (int) $a.value.arr->nTableMask
print $a.value.arr->arData[0].h

# Removing the string key does not make the array packed again.
next
print $a.value.arr->u.flags & HASH_FLAG_PACKED
continue
