"""An address space made of blocks whose bytes are worked out when they are read."""
