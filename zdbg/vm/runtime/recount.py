"""`--recount`: checks every stored count against the holders that can be found."""

from __future__ import annotations


def start_recounting() -> None:
    """From now on, recounts before each opline."""
