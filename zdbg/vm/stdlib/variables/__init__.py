"""Showing values, and asking for their types."""
