"""What lets the built-in engine go back: parked forks, and the log of the outside."""
