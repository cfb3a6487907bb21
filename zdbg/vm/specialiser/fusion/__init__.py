"""Turns hot runs of oplines into single functions, made from the same definitions."""
