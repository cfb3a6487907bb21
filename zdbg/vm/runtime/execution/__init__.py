"""The dispatch loop, and every way into it: calls, callbacks, generators and included files."""
