"""The script's working directory. It is the engine's state, so that a replay changes it too."""

from __future__ import annotations

import os


class WorkingDirectory:
    def __init__(self) -> None:
        #: Empty while it is still the process's own.
        self.path = b""

    def locate(self, path: bytes) -> bytes:
        """The path that the system knows a script's path by."""
        return os.path.join(self.path, path) if path else path


working_directory = WorkingDirectory()
