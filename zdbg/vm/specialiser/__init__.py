"""Derives the code that runs from the definitions that people read."""
