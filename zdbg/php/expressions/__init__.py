"""PHP in the debugger's expressions. It is evaluated by reading, and the engine never runs."""
