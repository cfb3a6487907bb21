"""Stopping in the engine's Python: probes for breakpoints, and line tracing for steps."""
