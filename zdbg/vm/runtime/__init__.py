"""What handlers and built-ins stand on: errors, operators, calls and objects."""
