"""What the debugger needs of an engine, and the engines."""
