"""The engine of vm/ as a target."""
