"""Bounded plain data about a session, for the workbench. Making it changes nothing."""
