"""The C types of the engine."""
