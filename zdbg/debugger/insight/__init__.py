"""What gdb cannot say: why an opline does what it does, and who holds a value."""
