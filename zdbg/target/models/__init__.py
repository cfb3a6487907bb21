"""Where the members of Zend's structs come from. Each module enters its kinds in `space`."""

from zdbg.target.models import discovery

__all__ = ["discovery"]
