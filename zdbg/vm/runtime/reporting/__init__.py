"""How errors, uncaught exceptions and buffered output reach the user."""
