"""Runs the user's code in a real PHP while the script is stopped."""
