"""Runs the user's code in a sandbox, to see whether it changes anything.

If it does not, or if it is cut short, the sandbox's answer is all there is, and the history stays.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from zdbg.cview.facts.table import Facts
from zdbg.targets.native.evaluation import declarations
from zdbg.targets.native.evaluation.bookkeeping import Bookkeeping
from zdbg.targets.native.evaluation.changes import Changes
from zdbg.targets.native.evaluation.guest import Abandoned, Guest, Place
from zdbg.targets.native.evaluation.libraries import changes_libraries
from zdbg.targets.native.evaluation.php import run
from zdbg.targets.native.evaluation.reader import Reader
from zdbg.targets.native.evaluation.sameness import same, same_array
from zdbg.targets.native.evaluation.settings import CHANGING_FUNCTIONS, changes_settings
from zdbg.targets.native.evaluation.transcript import Transcript, attending
from zdbg.targets.native.evaluation.writes import Writes
from zdbg.targets.native.process import sharing
from zdbg.targets.native.process.events import Breakpoint
from zdbg.targets.native.process.process import Process
from zdbg.targets.native.process.sandbox import Sandbox
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.zvals import Counted, Reference, String, Zval


class ReachesOutside(Exception):
    pass


@dataclass
class FirstUses:
    """What PHP does by itself when code first needs it, which is no change of that code's making.

    It is done ahead in the next rehearsal, so that only the rest is judged.
    """

    superglobals: list[bytes] = field(default_factory=list)
    autoloaded: list[bytes] = field(default_factory=list)
    resolved: list[bytes] = field(default_factory=list)

    @classmethod
    def named_in(cls, code: bytes, superglobals: frozenset[bytes]) -> FirstUses:
        return cls([name for name in re.findall(rb"\$(\w+)", code) if name in superglobals])

    def do(self, guest: Guest) -> None:
        # To use any variable gives the frame a symbol table.
        run(guest, b"isset($%b);" % b", $".join([b"_", *self.superglobals]))
        for name in self.autoloaded:
            run(guest, b"class_exists(hex2bin('%b'));" % name.hex().encode())
            guest.drop_exception()
        for name in self.resolved:
            if ce := guest.engine.find_class(name):
                guest.call("zend_update_class_constants", ce.address)
                guest.drop_exception()


class Rehearsal:
    def __init__(self, guest: Guest, before: Guest, shared: list[range], output: Transcript):
        self.guest, self._before, self._shared, self._output = guest, before, shared, output
        self._autoloaded: list[bytes] = []
        self._has_called_changer = False

    def run(self, function: Callable[[Guest], Any]) -> Any:
        guest = self.guest
        guest.hooks = dict.fromkeys(map(guest.builtin, CHANGING_FUNCTIONS), self._on_changer)
        if variable := guest.export("zend_autoload"):
            guest.hooks[guest.memory.word(variable)] = self._on_autoload
        else:
            guest.hooks[guest.builtin(b"spl_autoload_call")] = self._on_spl_autoload
        self._output.begin_again()
        try:
            return function(guest)
        finally:
            guest.hooks = {}

    def _on_changer(self, event: Breakpoint) -> None:
        self._has_called_changer = True
        self.guest.process.breakpoints.remove(event.address)

    def _on_autoload(self, event: Breakpoint) -> None:
        self._autoloaded.append(String(self.guest.memory, event.arguments[0]).val)

    def _on_spl_autoload(self, event: Breakpoint) -> None:
        name = self.guest.engine.frame_at(event.arguments[0]).slot(0).value
        self._autoloaded += [name.val] if isinstance(name, String) else []

    @cached_property
    def writes(self) -> Writes:
        return Writes(self.guest.process.pid, self._before.memory, self.guest.memory)

    @cached_property
    def _books(self) -> Bookkeeping:
        return Bookkeeping(self._before, self.writes)

    @cached_property
    def changes(self) -> Changes:
        return Changes(self.writes, self._books, self.guest.place.selected)

    def has_changed_values(self) -> bool:
        before, after, writes = self._before.memory, self.guest.memory, self.writes
        mappings = self._before.process.tracee.memory.mappings()
        return (
            self._has_called_changer
            or not writes.heap.is_in_use
            or bool(writes.written_pages(self._shared))
            or any(declarations.declared(before, after))
            or self.changes.exist()
            or declarations.changes_statics(before, after)
            or changes_libraries(writes, mappings)
        )

    def has_changed_settings(self) -> bool:
        """After this, nothing else can be asked."""
        return changes_settings(self._before, self.guest)

    def learn(self, uses: FirstUses) -> bool:
        """Adds the first uses that it has met. False if there were none."""
        resolved = declarations.resolved_classes(self._before.memory, self.guest.memory)
        count = len(uses.autoloaded) + len(uses.resolved)
        uses.autoloaded = list(dict.fromkeys(uses.autoloaded + self._autoloaded))
        uses.resolved = list(dict.fromkeys(uses.resolved + resolved))
        return len(uses.autoloaded) + len(uses.resolved) > count

    def frees(self, address: int) -> bool:
        block = self.writes.heap.block_at(address)
        return block is not None and self.writes.is_free(block)

    def replaces(self, zval: int) -> bool:
        """Whether it has another value now, or its value has been written to."""
        old, new = (Zval(it.memory, zval) for it in (self._before, self.guest))
        if isinstance(first := old.value, Reference) and old.pointer == new.pointer:
            return self.replaces(first.val.address)
        if isinstance(first, Array) and old.pointer == new.pointer:
            return not same_array(first, Array(new.memory, first.address))
        return not same(old, new) or isinstance(first, Counted) and self.frees(first.address)

    def has_written_outside_heap(self, pointer: object) -> bool:
        """Whether there is something else now where it points, if it is a pointer at all."""
        if not isinstance(pointer, int) or self.writes.heap.block_at(pointer):
            return False
        size = self.guest.memory.layout.zval_size
        return self._before.memory.read(pointer, size) != self.guest.memory.read(pointer, size)


@contextmanager
def rehearsal(
    process: Process,
    present: Process | None,
    facts: Facts,
    place: Place,
    output: Transcript,
    uses: FirstUses | None,
) -> Iterator[Rehearsal]:
    shared = [range(it.start, it.end) for it in sharing.writable(process.tracee)]
    with Reader(process, present, lambda data, _: output.write(data)) as reader:
        guest = Guest(reader, facts, place, output.write)
        try:
            with attending(reader.interrupt, output.show_if_slow), guest.visiting():
                guest.call("gc_protect", 1)  # or the script's own garbage might be collected
                if uses:
                    uses.do(guest)
                with Sandbox(reader) as before:
                    yield Rehearsal(guest, guest.in_copy(before), shared, output)
        except Abandoned:
            if reader.refused and present:
                raise ReachesOutside from None
            raise
