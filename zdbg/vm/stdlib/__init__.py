"""The built-in functions, classes and constants. Each module loads on first use."""
