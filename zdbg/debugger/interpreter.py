"""Executes one statement at a time, so that a script can go on after a stop or in another fork."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from zdbg.debugger.commands.registry import (
    command_named,
    split_command,
    undefined_command,
    words_after,
)
from zdbg.debugger.faults import describe_fault
from zdbg.debugger.processes.signals import signals
from zdbg.debugger.scripts import (
    Block,
    Statement,
    clean,
    parse_script,
    read_block,
    split_arguments,
    substitute,
)
from zdbg.errors import DebuggerError

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

_MAX_CALL_DEPTH = 1024


class Interpreter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._statement = Statement("")
        #: Whether the statement under way was typed, rather than read from a block.
        self.typed = False

    @property
    def _blocks(self) -> list[Block]:
        return self._session.state.blocks

    def step(self) -> None:
        """Executes the next statement, asking the front end for one if none is under way."""
        self.attempt(self._step)

    def _step(self) -> None:
        if self._blocks:
            signals.call(True, self._advance, self._blocks[-1])
        else:
            self._take_line(self._session.read_line(self._session.settings.prompt, "command"))

    def attempt(self, action: Callable[[], None]) -> None:
        """Whatever goes wrong is reported, and ends the blocks under way."""
        try:
            action()
        except KeyboardInterrupt:
            self._blocks.clear()
            self._session.fail(DebuggerError("Quit"))
        except DebuggerError as error:
            self._abandon(error)
        except Exception as fault:
            self._abandon(DebuggerError(f"zdbg: {describe_fault(fault)}"))

    def _take_line(self, text: str | None) -> None:
        state = self._session.state
        state.failed = False
        line = "quit" if text is None else clean(text) or state.repeat
        if "\n" in line:
            self.push(Block("queued", parse_script(line)))
        elif line and not line.startswith("#"):
            state.repeat = ""
            self.typed = True
            signals.call(True, self._execute, Statement(line))

    def _advance(self, block: Block) -> None:
        self.typed = False
        if block.done < len(block.statements):
            statement = block.statements[block.done]
            block.done += 1
            if block.arguments is not None:
                statement = statement._replace(line=substitute(statement.line, block.arguments))
            self._execute(statement)
        elif block.kind == "while" and self.holds(block.subject):
            block.done = 0
        else:
            self._blocks.pop()

    def holds(self, condition: str) -> bool:
        return self._session.evaluate(condition).truth()

    def _execute(self, statement: Statement) -> None:
        self._statement = statement
        if self._session.settings.trace_commands:
            self._session.out(f"{'+' * (len(self._blocks) + 1)}{statement.line}\n")
        self.execute_line(statement.line)

    def execute_line(self, line: str) -> None:
        """Runs a command now. What it starts, such as a loop or the script, goes on later."""
        session = self._session
        if self._call_user_command(line):
            return
        name, argument = ("shell", line[1:]) if line.startswith("!") else split_command(line)
        found = command_named(name)
        if found is None and argument:
            raise undefined_command(name, argument)
        if found is None:
            self.execute_line(f"help {name}")
            return
        if self.typed and found.repeats is not False:
            session.state.repeat = line if found.repeats is True else f"{name} {found.repeats}"
        if found.needs and session.stack is None:
            raise DebuggerError(found.needs)
        found.action(session, argument)

    def execute_now(self, line: str) -> None:
        """Runs a command to its end, with any blocks that it starts."""
        depth, typed = len(self._blocks), self.typed
        self.push(Block("queued", [Statement(line)]))
        while len(self._blocks) > depth:
            signals.call(True, self._advance, self._blocks[-1])
        self.typed = typed

    def _call_user_command(self, line: str) -> bool:
        state = self._session.state
        if not state.user_commands:
            return False
        word, *arguments = split_arguments(line)
        names = [name for name in state.user_commands if name.startswith(word)]
        if word not in names:
            if len(names) != 1 or any(known.startswith(word) for known in words_after("")):
                return False
            word = names[0]
        if self.typed:
            state.repeat = line
        block = Block("user", state.user_commands[word].body)
        block.arguments = arguments
        self.push(block)
        return True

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
        session = self._session
        if invitation and session.from_tty and session.options.terminal:
            session.out(f'{invitation}\nEnd with a line saying just "end".\n')

        def read() -> tuple[str, int] | None:
            line = session.read_line(">", "more")
            return None if line is None else (line, 0)

        return read_block(opener, read)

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
        self._session.fail(DebuggerError(message, error.note))
