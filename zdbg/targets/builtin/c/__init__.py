"""The engine as a C program: its frames, values and watched expressions."""
