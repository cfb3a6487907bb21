# 1. A variable is a zval
