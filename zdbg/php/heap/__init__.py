"""What holds the memory: a census of PHP's heap, and what can be read from it."""
