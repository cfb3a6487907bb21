"""Variables, assignments, operators and literals."""
