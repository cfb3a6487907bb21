"""Executes one statement at a time, so that a script can go on after a stop or in another fork."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.debugger.console import Console
from zdbg.debugger.scripts import (
    Block,
    Statement,
    clean,
    parse_script,
    read_block,
    substitute,
)
from zdbg.debugger.state import State
from zdbg.errors import DebuggerError, describe_fault
from zdbg.system.signals import signals

_MAX_CALL_DEPTH = 1024


class Interpreter:
    def __init__(
        self,
        state: State,
        console: Console,
        dispatch: Callable[[str], None],
        holds: Callable[[str], bool],
    ) -> None:
        """`dispatch` runs one command, and `holds` tests the condition of a loop."""
        self._state, self._console, self._dispatch, self._holds = state, console, dispatch, holds
        self._statement = Statement("")

    @property
    def _blocks(self) -> list[Block]:
        return self._state.blocks

    def step(self) -> None:
        """Executes the next statement, asking the front end for one if none is under way."""
        self.attempt(self._step)

    def _step(self) -> None:
        if self._blocks:
            signals.call(True, self._advance, self._blocks[-1])
        else:
            self._take_line(self._console.read_line(self._state.settings.prompt, "command"))

    def attempt(self, action: Callable[[], None]) -> None:
        """Whatever goes wrong is reported, and ends the blocks under way."""
        try:
            action()
        except KeyboardInterrupt:
            self._blocks.clear()
            self._console.fail(DebuggerError("Quit"))
        except DebuggerError as error:
            self._abandon(error)
        except Exception as fault:
            self._abandon(DebuggerError(f"zdbg: {describe_fault(fault)}"))

    def _take_line(self, text: str | None) -> None:
        state = self._state
        line = "quit" if text is None else clean(text) or state.repeat
        if state.failed:
            state.typed.mark_failure()
        state.failed &= line.startswith("#")
        if line and self._console.lines_read > 1:  # the first is for the init file
            for statement in parse_script(line) if "\n" in line else [Statement(line)]:
                state.remember(statement)
        if "\n" in line:
            self.push(Block("queued", parse_script(line)))
        elif line and not line.startswith("#"):
            state.repeat = ""
            self._console.typed = True
            signals.call(True, self._execute, Statement(line))

    def _advance(self, block: Block) -> None:
        self._console.typed = False
        if block.done < len(block.statements):
            statement = block.statements[block.done]
            block.done += 1
            if block.arguments is not None:
                statement = statement._replace(line=substitute(statement.line, block.arguments))
            self._execute(statement)
        elif block.kind == "while" and self._holds(block.subject):
            block.done = 0
        else:
            self._blocks.pop()

    def _execute(self, statement: Statement) -> None:
        self._statement = statement
        if self._state.settings.trace_commands:
            self._console.out(f"{'+' * (len(self._blocks) + 1)}{statement.line}\n")
        self._dispatch(statement.line)

    def execute_now(self, line: str) -> None:
        """Runs a command to its end, with any blocks that it starts."""
        depth, typed = len(self._blocks), self._console.typed
        self.push(Block("queued", [Statement(line)]))
        while len(self._blocks) > depth:
            signals.call(True, self._advance, self._blocks[-1])
        self._console.typed = typed

    def push(self, block: Block) -> None:
        """Has a block executed before whatever else is under way."""
        if len(self._blocks) > 4 * _MAX_CALL_DEPTH or (
            block.kind in ("user", "file")
            and sum(outer.kind == block.kind for outer in self._blocks) >= _MAX_CALL_DEPTH
        ):
            self._blocks.clear()
            raise DebuggerError("Max user call depth exceeded -- command aborted.")
        if block.kind in ("if", "while") and self._blocks:
            block.arguments = self._blocks[-1].arguments
        self._blocks.append(block)

    def read_block(self, opener: str, invitation: str = "") -> Statement:
        """The block that the command under way opens, from its script or from the user."""
        if self._statement.body is not None:
            return self._statement
        if invitation and self._console.from_tty and self._console.has_terminal:
            self._console.out(f'{invitation}\nEnd with a line saying just "end".\n')

        def read() -> tuple[str, int] | None:
            line = self._console.read_line(">", "more")
            return None if line is None else (line, 0)

        block = read_block(opener, read)
        if self._console.typed:
            self._state.typed.add_block(block)
        return block

    def leave_loop(self, for_good: bool) -> None:
        blocks = self._blocks
        inner = next((block for block in reversed(blocks) if block.kind != "if"), None)
        if inner is None or inner.kind != "while":
            raise DebuggerError("This command cannot be used outside a while loop.")
        del blocks[blocks.index(inner) + (not for_good) :]
        inner.done = len(inner.statements)

    def before_resuming(self) -> None:
        """As in gdb, the command that resumes is the last of a breakpoint's commands."""
        blocks = self._blocks
        for block in blocks:
            if block.kind == "breakpoint":
                block.done = len(block.statements)
        while (
            blocks and blocks[-1].kind != "while" and blocks[-1].done == len(blocks[-1].statements)
        ):
            blocks.pop()

    def _abandon(self, error: DebuggerError) -> None:
        files = [block for block in self._blocks if block.kind == "file" and block.done]
        self._blocks.clear()
        message = error.message
        if files:
            file = files[-1]
            place = f"{file.subject}:{file.statements[file.done - 1].number}"
            message = f"{place}: Error in sourced command file:\n{message}"
        self._console.fail(DebuggerError(message, error.note))
