"""Stops a process at the end of each opline that has changed a footprint.

Before each opline, the process itself compares the watched words of the open pages with what they
should hold. All other pages are protected: a write to one opens it, and it is protected again after
a while. So a large value costs nothing while it is left alone, and a busy neighbour in its page
costs a comparison for each opline, not a fault for each write.
"""

from __future__ import annotations

import struct
from collections.abc import Collection, Sequence
from itertools import islice

from zdbg.targets.native.process import events, syscalls, x86
from zdbg.targets.native.process.footprint import Footprint
from zdbg.targets.native.process.memory import PAGE
from zdbg.targets.native.process.protection import Protection
from zdbg.targets.native.process.stubs import NEVER, Stubs
from zdbg.targets.native.process.tracee import Tracee
from zdbg.targets.native.process.traps import Traps

#: A page stays open until it has cost about as much as protecting it and taking its next fault.
_COMPARISONS_PER_FAULT = 500_000
#: That time is doubled, up to so often, for a page that is written again at once.
_MOST_DOUBLINGS = 5
_MOST_OPEN = 24
_LARGEST_ENTRIES = (PAGE // 8 + 1) * x86.ENTRY_SIZE
_LAST = struct.Struct("<QQ")


class Barrier:
    """Whoever owns a footprint brings it up to date at each stop before an opline."""

    def __init__(self, tracee: Tracee, stubs: Stubs, traps: Traps) -> None:
        self.footprints: Sequence[Footprint] = ()
        self.protection = Protection(tracee, stubs)
        #: Whether the next opline must stop, since something is written that is not compared.
        self.wants_stop = False
        #: Whether zdbg has changed the memory, which no protection notices.
        self.is_bypassed = False
        self._tracee, self._stubs, self._traps = tracee, stubs, traps
        #: The count at which each open page is to be protected, oldest first.
        self._open: dict[int, int] = {}
        #: For a page that has been open: how often its time was doubled, and until when it may be.
        self._heat: dict[int, tuple[int, int]] = {}
        self._table = b""
        #: Whether it has anything to do: footprints to follow, or their traces to remove.
        self.is_on = False
        self._is_stale = False  # whether a footprint that has gone may have left pages behind

    def follow(self, footprints: Sequence[Footprint]) -> None:
        """In place of those before. It reaches the process when that is resumed."""
        if footprints and not self.footprints:
            self._tracee.memory.write(self._stubs.last_opline, _LAST.pack(0, 0))
        for footprint in {*footprints} - {*self.footprints}:
            footprint.news.update(footprint.masks)
            footprint.suspects.update(footprint.masks)
        self._is_stale |= bool({*self.footprints} - {*footprints})
        self.footprints = footprints
        self.is_on |= bool(footprints)

    def last_opline(self) -> tuple[int, int]:
        """The frame and the opline that began last, or zeros."""
        frame, opline = _LAST.unpack(self._tracee.memory.read(self._stubs.last_opline, _LAST.size))
        return frame, opline

    # Going on

    def arm(self, opline: events.Opline | None, count: int, may_protect: bool) -> int:
        """Gives the count by which it must be armed again."""
        self._traps.divert(bool(self.footprints))
        self._learn(count)
        if not self.footprints:
            self.is_on = self.wants_stop = False
            return NEVER
        due = NEVER
        if opline:
            self._tracee.memory.write(self._stubs.last_opline, _LAST.pack(*opline[:2]))
            self.wants_stop = False
            if may_protect and self._open:
                self._close(count)
                due = min(self._open.values(), default=NEVER)
        for footprint in self.footprints:
            footprint.suspects |= footprint.masks.keys() & self._open.keys()
        if not self.wants_stop:
            self._write_table()
        return count if self.wants_stop else max(due, count)

    def _learn(self, count: int) -> None:
        """Of pages that footprints have gained or lost."""
        footprints, news = self.footprints, set()
        if self._is_stale:
            self._is_stale, news = False, {*self._open, *self.protection.pages}
        for footprint in footprints:
            news |= footprint.news
            footprint.news.clear()
        lost = []
        for page in news:
            if not any(it.masks.get(page) for it in footprints):
                self._open.pop(page, None)
                self._heat.pop(page, None)
                lost.append(page)
            elif page not in self.protection.pages:
                self._open[page] = count + self._time(page) if len(news) < _MOST_OPEN else count
        if lost := [page for page in lost if page in self.protection.pages]:
            self.protection.remove(lost)

    def _time(self, page: int) -> int:
        """In oplines."""
        size = sum(len(it.entries(page)) for it in self.footprints if page in it.masks)
        return _COMPARISONS_PER_FAULT // (size // x86.ENTRY_SIZE + 1)

    def _close(self, count: int) -> None:
        due = {page for page, until in self._open.items() if until <= count}
        due.update(islice(self._open, max(len(self._open) - _MOST_OPEN, 0)))
        if not due:
            return
        self.protection.add(due)
        for page in due:
            if page not in self.protection.pages:
                self._open[page] = count + _COMPARISONS_PER_FAULT
                continue
            del self._open[page]
            if page in self._heat:
                self._heat[page] = self._heat[page][0], count + self._time(page)

    def _write_table(self) -> None:
        """If there is too much to compare, the next opline stops instead."""
        room = self._stubs.compared
        if sum(len(it.suspects) for it in self.footprints) > len(room) // _LARGEST_ENTRIES:
            self.wants_stop = True
            return
        table = b"".join([it.entries(page) for it in self.footprints for page in it.suspects])
        table += x86.last_entry(room.start + len(table))
        if table != self._table:
            self._tracee.memory.write(room.start, table)
            self._table = table

    # Events

    def on_fault(self, address: int, count: int) -> bool:
        """True if it was the barrier's own."""
        if (page := address // PAGE) not in self.protection.pages:
            return False
        doublings, until = self._heat.get(page, (0, 0))
        doublings = min(doublings + 1, _MOST_DOUBLINGS) if count < until else 0
        self._heat[page] = doublings, 0
        self.open([page], count + (self._time(page) << doublings))
        return True

    def on_system_call(self, count: int) -> bool:
        """True if the call has been put off until pages are open."""
        if self._tracee.fetch_registers().orig_rax in syscalls.SHAPE_MEMORY:
            copies = (it.copies.get(page) for it in self.footprints for page in self._open)
            self.wants_stop |= b"" in copies  # the page may be about to come
        if self.protection.pages and (pages := self.protection.in_the_way()):
            self._tracee.rewind_system_call()
            self.open(pages, count + self._time(pages[0]))
            return True
        return False

    def open(self, pages: Collection[int], until: int) -> None:
        self.protection.remove(pages)
        self._open.update(dict.fromkeys(pages, until))
        self.wants_stop = True
        for footprint in self.footprints:
            footprint.suspects.update(filter(footprint.masks.__contains__, pages))
