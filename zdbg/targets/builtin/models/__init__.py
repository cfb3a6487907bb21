"""Where the members of Zend's structs come from. Each module enters its kinds in `space`."""

from zdbg.targets.builtin.models import discovery, owners, trees

__all__ = ["discovery", "owners", "trees"]
