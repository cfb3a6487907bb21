"""Running the script until something wants it stopped."""
