# 17. Finding a leak
# engine: any
# A worker handles jobs, and should keep nothing of them. Let it warm up with one, and mark what is
# alive.
list leak.php:7,16
break 14
run
heap mark

# predict: Twenty more jobs run, each in a local variable. How many Job objects do they leave?
delete
advance 17
info heap new
# All twenty, with their strings. None is garbage, so the cycle collector would not help.

# `path` shows why one of them is alive: a static property holds a closure, which has captured it.
path Job#3

# That closure is its only holder.
holders Job#3

# Dropping the listeners frees the closures, and with them every job.
next
info heap Job
continue
