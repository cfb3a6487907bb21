"""Runs the user's code in the built-in engine while the script is stopped."""
