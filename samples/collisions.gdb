# 14. Hash collisions
# A hashed array keeps its buckets in the order of insertion. In front of them lie the hash slots,
# and the low bits of a key's hash choose one. Two keys are in two slots here.
break 6
run
draw table $t

# A string's hash is 33 times the hash so far, plus the next byte. F is one more than E, and Y is 33
# less than z.
next
# predict: How will the hashes of "Ez" and "FY" differ?
print $t.value.arr->arData[1].h
print $t.value.arr->arData[2].h
# They are equal, so these keys collide in a table of any size.

# Both buckets hang from one slot. The newest is first, and its `next` leads to the other. A lookup
# walks that chain and compares keys.
draw table $t

# An integer key is its own hash.
next
# predict: The table has 8 slots. How many do the keys 64, 128 and 8 use?
draw table $n
# One. With many such keys every lookup is a walk along a list, which is the hash flooding attack.

# unset takes a bucket out of its chain, and leaves a hole. The others keep their places, and so
# their order.
next
draw table $t
continue
