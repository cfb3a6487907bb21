"""gdb's C expressions."""
