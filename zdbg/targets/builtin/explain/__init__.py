"""Runs one handler for `explain`, and follows its calls."""
