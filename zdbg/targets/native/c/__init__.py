"""A real PHP at the C level: its memory, its symbols, and its frames at a stop."""
