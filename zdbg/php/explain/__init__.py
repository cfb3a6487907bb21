"""What an opline is about to do: found by comparing the engine before and after it."""
