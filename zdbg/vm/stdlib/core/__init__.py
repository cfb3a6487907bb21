"""The built-ins that belong to the engine itself: exceptions, closures, errors and settings."""
