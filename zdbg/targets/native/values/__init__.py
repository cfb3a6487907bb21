"""A real PHP's values and code, as views of its memory that fit the protocols of `zdbg.php`.

A view is an address, and reads through `Memory` whenever it is asked. So it stays valid while the
process runs on, or is swapped for a replay of itself. Nothing here writes, and nothing raises on a
bad pointer. `native/engine.py` puts the parts together.
"""
