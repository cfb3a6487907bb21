"""Notices writes to the built-in engine's values."""
