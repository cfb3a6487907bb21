"""Going back in time: searching the past by replays, and moving to a moment of it."""
