"""What `php` and `call` have in common on every engine.

The code is first rehearsed in a copy of the engine. It runs in the script itself only if it has
changed something there, and was not cut short.
"""

from __future__ import annotations

from zdbg.errors import DebuggerError
from zdbg.php.engine import Engine
from zdbg.php.text import exception_summary
from zdbg.php.values import Object

#: What PHP's messages call the code.
FILE_NAME = b"php command"
#: Of a result's text.
WIDTH = 2000
#: Output is held back, since the code may have to run again, but no longer than this.
PATIENCE_SECONDS = 1.0

TRIED_TO_END = "The program being debugged tried to end while in a function called from zdbg."
NOTHING_REMAINS = "nothing of it remains: the script is as it was"


def uncaught(engine: Engine, exception: Object) -> DebuggerError:
    return DebuggerError(f"Uncaught {exception_summary(engine, exception)}")
