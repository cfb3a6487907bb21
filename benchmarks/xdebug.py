"""Runs a script under Xdebug's step debugger, as an editor would, to one breakpoint."""

from __future__ import annotations

import base64
import socket
import subprocess
import time
from typing import BinaryIO


def options(php: str) -> list[str] | None:
    """What loads Xdebug into `php -n`. None if that PHP has none."""
    loading = ["-d", "zend_extension=xdebug"]
    answer = subprocess.run([php, "-n", *loading, "-v"], capture_output=True, check=False)
    return loading if b"with Xdebug" in answer.stdout else None


def seconds_to_break(php: list[str], path: str, line: int, condition: str = "") -> float:
    with socket.create_server(("127.0.0.1", 0)) as server:
        settings = {
            "mode": "debug",
            "start_with_request": "yes",
            "client_host": "127.0.0.1",
            "client_port": server.getsockname()[1],
        }
        words = [word for name, it in settings.items() for word in ("-d", f"xdebug.{name}={it}")]
        start = time.perf_counter()
        with subprocess.Popen([*php, *words, path], stdout=subprocess.DEVNULL) as process:
            with server.accept()[0] as connection, connection.makefile("rb") as answers:
                kind = "conditional" if condition else "line"
                test = f" -- {base64.b64encode(condition.encode()).decode()}" if condition else ""
                _answer(answers)
                for command in (
                    f"breakpoint_set -i 1 -t {kind} -f file://{path} -n {line}{test}",
                    "run -i 2",
                ):
                    connection.sendall(f"{command}\0".encode())
                    answer = _answer(answers)
                process.kill()
        if b'status="break"' not in answer:
            raise SystemExit(f"Xdebug did not stop: {answer!r}")
        return time.perf_counter() - start


def _answer(answers: BinaryIO) -> bytes:
    length = b"".join(iter(lambda: answers.read(1).strip(b"\0"), b""))
    return answers.read(int(length) + 1)
