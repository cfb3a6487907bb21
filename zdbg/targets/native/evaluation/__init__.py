"""Runs the user's code in a real PHP while the script is stopped.

`calls` decides where: a `rehearsal` in a sandbox, and then the present if it must be. A `guest`
runs it in either. `changes` tells whether the rehearsal has left the script as it was.
"""
