"""Conditions compiled into closures that read the engine's objects directly."""
