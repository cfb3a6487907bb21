"""gdb for PHP's Zend Engine, with nothing to build."""

import sys

# Compiling the engine takes longer than a whole session, so a checkout always keeps its bytecode.
sys.dont_write_bytecode = False
