"""Tries one opline of a real PHP in a sandbox, for `explain`."""
