"""C as text: tokens, macros and the grammar."""
