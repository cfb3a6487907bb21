"""Branches, loops, jumps and the other statements of a function's body."""
