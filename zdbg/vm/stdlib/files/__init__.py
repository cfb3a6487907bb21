"""Streams, files, directories and paths."""
