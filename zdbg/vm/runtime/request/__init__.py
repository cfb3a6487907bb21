"""What belongs to one run of a script: its settings, its output and its folder."""
