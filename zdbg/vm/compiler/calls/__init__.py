"""Calls and their arguments."""
