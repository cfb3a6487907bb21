"""Running the engine, and stopping it in the right place."""
