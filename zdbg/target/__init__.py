"""The engine seen as a C program: types, memory, symbols, macros and expressions."""
