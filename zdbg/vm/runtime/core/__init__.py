"""Frames, errors and exceptions in flight: what every other part of the runtime needs."""
