"""Oplines, functions, classes and call frames, as data."""
