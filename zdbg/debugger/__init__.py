"""The session: breakpoints, stepping, time travel and the commands."""
