"""A PHP that zdbg has not started, and only reads: a running process, or a core file.

Either is an `inferior.Stopped`: see `live.py` and `core.py`. `target.py` makes a target of one.
`gcore.py` writes a core file, of these or of a process that zdbg runs.
"""
