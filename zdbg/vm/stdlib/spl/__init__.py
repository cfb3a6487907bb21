"""SPL's data structures and iterator functions."""
