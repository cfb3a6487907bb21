"""The string functions. They work on bytes, in the C locale."""
