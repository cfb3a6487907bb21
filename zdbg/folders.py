"""The user's folders. They are at XDG's places on every system, and never at a relative path."""

from __future__ import annotations

import os
from functools import cache
from typing import Literal


@cache
def user_folder(kind: Literal["cache", "config", "state"]) -> str | None:
    """zdbg's folder of that kind, which may not exist. None if the user has no home."""
    from platformdirs.unix import Unix

    try:
        return getattr(Unix("zdbg"), f"user_{kind}_dir")
    except RuntimeError:
        return None


@cache
def private_folder(kind: Literal["cache", "state"]) -> str | None:
    """The folder, made if need be, and closed to other users. None if that cannot be done."""
    folder = (kind == "cache" and _existing_cache()) or user_folder(kind)
    if folder is None:
        return None
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        status = os.stat(folder)
        if status.st_uid != os.geteuid():
            return None
        if status.st_mode & 0o077:
            os.chmod(folder, status.st_mode & 0o700)
    except OSError:
        return None
    return folder


def _existing_cache() -> str | None:
    """Every start needs the cache, and importing platformdirs would make it a fifth longer."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.join(os.environ.get("HOME", ""), ".cache")
    folder = os.path.join(root, "zdbg")
    return folder if os.path.isabs(folder) and os.path.isdir(folder) else None
