"""Notices writes to a real PHP's values."""
