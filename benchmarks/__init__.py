"""Measures zdbg beside gdb and a debug build of PHP 7.0: `python -m benchmarks --php PATH`."""
