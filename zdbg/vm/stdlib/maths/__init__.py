"""The functions on numbers."""
