"""A PHP engine as gdb would see it: C types, expressions, formats and macros."""
