"""Built-ins about classes, objects and constants."""
