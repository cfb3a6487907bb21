"""What holds the memory: `info heap`, `heap mark` and `path`."""

from __future__ import annotations

import os
from typing import Any

from zdbg.debugger.commands.registry import NOT_RUNNING, command
from zdbg.debugger.commands.zvals import in_opline, zval_named
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError
from zdbg.php.heap.census import Census
from zdbg.php.heap.marks import news_since, take_mark
from zdbg.php.heap.report import TYPES, Heap
from zdbg.php.names import class_name
from zdbg.php.paths import find_class
from zdbg.php.tables import amount
from zdbg.php.text import php_text
from zdbg.php.values import is_a, plain, pointee


@command(
    "info heap",
    usage="info heap [new | all | CLASS | TYPE]",
    complete="new|all|array|string|reference|resource",
    needs=NOT_RUNNING,
)
def info_heap(session: Session, argument: str) -> None:
    """Show what holds the memory: totals by class and type, the largest roots, and the garbage.

    "Own" is the bytes of a value's own blocks, and "retained" adds all that would be freed with it.
    A root "reaches" what no other root is nearer to. Garbage is what no root leads to any more: its
    refcounts never reach zero, so only the cycle collector can free it. A few values are also
    listed one by one: "cycle" marks one that leads back to itself, and "root buffer" where the
    collector will start looking. Interned strings and immutable arrays are not counted.
      info heap Job      the instances of a class or an interface, largest first
      info heap string   the same for `string`, `array`, `reference` or `resource`
      info heap new      only what has been added since `heap mark`
      info heap all      the nearest values one by one, with literals and PHP's own variables
    """
    if not argument:
        text = Heap(take_census(session)).summary()
    elif argument == "all":
        text = Heap(take_census(session)).everything()
    elif argument == "new":
        text = _news(session)
    elif argument in TYPES:
        text = Heap(take_census(session)).instances(argument, {argument})
    else:
        text = _instances(session, argument)
    session.console.out(text)


@command("heap mark", needs=NOT_RUNNING)
def heap_mark(session: Session, argument: str) -> None:
    """Note what is alive now, so that `info heap new` can show what has been added."""
    if argument:
        raise DebuggerError("Junk at end of arguments.")
    mark = session.state.heap_mark = take_mark(take_census(session), session.state.pid)
    session.console.out(f"Marked {len(mark.sizes):,} values, of {amount(sum(mark.sizes))}.\n")


@command("path", usage="path EXPR", complete="expression", needs=NOT_RUNNING)
def path_command(session: Session, argument: str) -> None:
    """Show the shortest chain from a root to a value: why it is still alive.

    It goes through static properties and variables, closures and generators.
      path Job#5
    """
    if not argument:
        raise DebuggerError("Argument required (a string, an array or an object).")
    z, name = zval_named(session, argument), printable_text(argument)
    if (value := pointee(plain(z))) is None or not value.is_counted:
        raise DebuggerError(f"{name} is {php_text(z, 40)}, which has no refcount to keep it alive.")
    census = take_census(session)
    if (node := census.node_of(value)) is None:
        raise DebuggerError(f"No root leads to {name}.", "only C code can be holding it")
    session.console.out(Heap(census).path(node))


def take_census(session: Session) -> Census:
    def progress(values: int) -> None:
        if session.console.from_tty:
            session.console.note(f"{values:,} values so far; Ctrl+C stops")
            session.console.flush()

    return Census(session.target.engine, in_opline(session), progress)


def _news(session: Session) -> str:
    if (mark := session.state.heap_mark) is None or mark.run != session.state.pid:
        raise DebuggerError("The heap of this run has no mark.", "`heap mark` sets one")
    census = take_census(session)
    return Heap(census, news_since(mark, census)).summary()


def _instances(session: Session, name: str) -> str:
    if (ce := find_class(session.target.engine, session.php_frame, os.fsencode(name))) is None:
        raise DebuggerError(
            f'No class "{printable_text(name)}" has been loaded.',
            "`info heap` also takes new, all, array, string, reference and resource",
        )
    census = take_census(session)
    samples = dict(zip(census.kinds, census.handles, strict=True))
    objects: dict[str, Any] = {
        kind: census.scanner.value(handle)
        for kind, handle in samples.items()
        if kind and kind not in TYPES
    }
    kinds = {kind for kind, sample in objects.items() if is_a(sample.ce, ce.name.val)}
    return Heap(census).instances(class_name(ce), kinds)
