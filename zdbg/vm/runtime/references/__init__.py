"""Finds everything that holds a value, which must add up to its refcount."""
