"""Going back in time."""
