"""A running PHP or a core file as a target."""

from __future__ import annotations

import time
from contextlib import nullcontext, suppress
from os import WNOHANG
from typing import Any, NoReturn, Self

from zdbg.errors import DebuggerError
from zdbg.targets.native.attached.control import AttachedProcess, AttachedRuns, NoWatchers
from zdbg.targets.native.attached.inferior import Stopped
from zdbg.targets.native.attached.live import Live
from zdbg.targets.native.c.fitting import check_running, handlers_fit
from zdbg.targets.native.levels import NativeLevels
from zdbg.targets.native.process import x86
from zdbg.targets.native.process.backtrace import function_start
from zdbg.targets.native.process.probe import check_system, refusal
from zdbg.targets.native.values.unexported import mentioned
from zdbg.targets.outside import Subject
from zdbg.targets.target import CompileError, User

_HYBRID_VM, _FUNCTION_BYTES = 4, 64
_RETRIES, _RETRY_SECONDS = 5, 0.05
#: Opcache's memory is a shared mapping of no file. Only the JIT makes part of it executable.
_SHARED = "/dev/zero", "/anon_hugepage"


class AttachedTarget(NativeLevels):
    handler_tracer = None
    watchers = NoWatchers()

    def __init__(self, user: User, subject: Subject) -> None:
        """It reads all that it can while the process still runs."""
        check_system()
        if subject.core:
            from zdbg.targets.native.attached.core import Core

            self._inferior: Stopped = Core(subject.core, subject.program)
        else:
            self._inferior = Live(subject.pid)
        inferior: Any = self._inferior  # it has all that the focus wants of a process
        super().__init__(inferior.php, lambda: nullcontext(inferior))
        self.title, self.heading = inferior.title, inferior.heading
        self.root, self.since, self.is_live = inferior.root, inferior.since, not subject.core
        self.description = f"{self.name}, from {inferior.name}, in {self.title}."
        self.c.before_write = self.c.call_engine = inferior.refuse
        self.runs = AttachedRuns(user, self._focus, inferior)
        try:
            self._focus.turn_to(inferior)
            self._check_patiently()
            self._prepare()
        except BaseException:
            inferior.close()
            raise

    def _check_patiently(self) -> None:
        """A running process may be starting, or moving a table just as that is read."""
        for _ in range(_RETRIES * self.is_live):
            with suppress(DebuggerError):
                self._check()
                return
            time.sleep(_RETRY_SECONDS)
            self._focus.moved()
        self._check()

    def _check(self) -> None:
        """The handler table has no name, but a short function looks a slot up in it."""
        memory, names = self.engine.memory, self.c.facts.handlers
        kind = memory.read(memory.symbol("zend_vm_kind"), _FUNCTION_BYTES)
        if kind and x86.constant_returned_by(kind) != _HYBRID_VM:
            raise refusal(self._inferior.name, "lacks the HYBRID kind of VM that GCC builds")

        def table(pointer: int) -> list[int]:
            return memory.words(memory.word(pointer), len(names))

        function = memory.symbol("zend_deserialize_opcode_handler")
        pointer = mentioned(memory, function, lambda it: handlers_fit(names, table(it)))
        if not self.engine.exception_opline.get("handler"):
            raise refusal(f"The PHP in {self.title}", "has not started its engine")
        self._inferior.handlers = table(pointer)
        check_running(self.c)

    def _prepare(self) -> None:
        """Where PHP code runs, or none, the C stack is wanted at once."""
        frame = self.engine.current_frame()
        if self.is_live and (frame is None or frame.runs_php):
            symbols, mappings = self._inferior.symbols, self._inferior.files.mappings()
            libc = (symbols.module_at(it.start) for it in mappings if "/libc." in it.path)
            for module in filter(None, (symbols.program, next(libc, None))):
                function_start(module, 0)
            self.c.symbols.learn()

    @property
    def process(self) -> AttachedProcess | None:
        return self.runs.process

    def compile_condition(self, *_: object) -> NoReturn:
        self._inferior.refuse()

    def evaluate_php(self, *_: object) -> NoReturn:
        self._inferior.refuse()

    def with_compiled(self, *_: object) -> NoReturn:
        raise CompileError(f"none of its code is loaded in {self.title}.")

    def syntax_trees(self, *_: object) -> NoReturn:
        raise DebuggerError(
            "A real PHP frees its syntax tree as it compiles; `target builtin` has one."
        )

    def write_core(self, path: str) -> None:
        from zdbg.targets.native.attached.gcore import write_core

        write_core(self._inferior, path)

    # What `Outside` asks for

    @property
    def outside(self) -> Self:
        return self

    @property
    def has_ended(self) -> bool:
        tracer = self._inferior.tracer if isinstance(self._inferior, Live) else None
        return bool(tracer and tracer.wait(WNOHANG) and tracer.ended)

    @property
    def has_request(self) -> bool:
        return bool(self.engine.memory.executor.get("active"))

    def notes(self) -> list[str]:
        notes = self._inferior.notes()
        if not self.has_request:
            notes.append("it is serving no request, so there are only the engine's frames")
        elif self._runs_jit_code():
            notes.append(
                "the JIT's code is running: the innermost line may be an earlier one, "
                "and so may the numbers in that function's variables"
            )
        return notes

    def _runs_jit_code(self) -> bool:
        """The JIT's code has no unwind tables, so the C stack ends where that is."""
        shared = [it for it in self._inferior.files.mappings() if it.path.startswith(_SHARED)]
        if not any("x" in it.permissions for it in shared):
            return False
        frames = self._inferior.backtrace()
        return any(it.start <= frame.pc < it.end for frame in frames for it in shared)
