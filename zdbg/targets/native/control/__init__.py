"""The control level of a real PHP: its events as the debugger wants them, and its history."""
