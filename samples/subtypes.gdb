# 5. Subtype checks: Zend's walk and HotSpot's table
# Five classes in a chain, with A at the bottom and E at the top.
list subtypes.php:4,13
break 13
run

# Zend climbs from parent to parent, so the cost grows with the distance. Java's HotSpot gives
# each class a table of its ancestors by depth. If E is an ancestor of A, it can only be at E's own
# depth in A's table: one comparison decides.
subtype $a E

# A "no" costs Zend the whole chain. Here the table is too short to hold A at all.
subtype B A

# A class has many interfaces, at no one depth, so neither does this with one look. Zend recurses
# into each interface's own interfaces; HotSpot searches a flat list.
subtype A Walks
subtype A Countable
continue
