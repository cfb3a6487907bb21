"""What is settled while compiling: names, classes and constant values."""
