"""Runs a script, and before each opline looks at it twice: directly, and as on another engine.

There every read makes a new view, which has only the protocols' members and is equal by what it
stands for, and the types after IS_REFERENCE have other numbers. Prints the number of looks.
"""

import sys
from collections.abc import Iterator, Mapping, ValuesView
from copy import copy

from zdbg.php import code, values
from zdbg.php.children import children
from zdbg.php.digest import digest
from zdbg.php.disassembly import format_op_array
from zdbg.php.engine import Engine, frame_name, php_frames
from zdbg.php.explain.state import State
from zdbg.php.holders import Holders
from zdbg.php.links import Link
from zdbg.php.subtypes import side_by_side
from zdbg.php.text import describe_zval, temporary_text
from zdbg.php.variables import statics, temporaries, variables
from zdbg.targets.builtin.engine import BuiltinEngine
from zdbg.vm.clock import clock
from zdbg.vm.hooks import hooks
from zdbg.vm.sapi.cli import main

PROTOCOLS = [
    it for module in (values, code) for it in vars(module).values() if isinstance(it, type)
]
MEMBERS = {name for protocol in (*PROTOCOLS, Engine) for name in vars(protocol)}


class View:
    def __init__(self, thing):
        self._thing = thing

    def __eq__(self, other):
        return isinstance(other, View) and other._thing is self._thing

    def __hash__(self):
        return hash(self._thing)

    def __getattr__(self, name):
        if name not in MEMBERS:
            raise AttributeError(name)
        found = getattr(self._thing, name)
        if name in ("type", "gc_type") and found > values.IS_REFERENCE:
            return found + 100
        if callable(found):
            return lambda *given: viewed(found(*(getattr(it, "_thing", it) for it in given)))
        return viewed(found)


def viewed(thing):
    if thing is None or isinstance(thing, int | float | str | bytes | frozenset):
        return thing
    if isinstance(thing, Link):
        link = copy(thing)
        for name in "key", "zval", "value", "container":
            setattr(link, name, viewed(getattr(link, name)))
        return link
    if isinstance(thing, tuple):
        return getattr(thing, "_make", tuple)(map(viewed, thing))
    if isinstance(thing, Mapping):
        return {key: viewed(item) for key, item in thing.items()}
    if isinstance(thing, Iterator):
        return map(viewed, thing)
    return [*map(viewed, thing)] if isinstance(thing, list | ValuesView) else View(thing)


def look(engine):
    yield [(link.path, link.kind, link.certain) for link in Holders(engine).links]
    for frame in php_frames(engine):
        yield frame_name(engine, frame), format_op_array(engine, frame.op_array)
        for link in (*variables(engine, frame), *temporaries(engine, frame), *statics(engine)):
            z = link.zval
            yield link.name, describe_zval(z), temporary_text(z)
            yield [child.step for child in children(engine, z)]
            yield digest(engine, z) == digest(engine, z)
            if z.type == values.IS_OBJECT:
                yield side_by_side(engine, z.value.ce, z.value.ce.parent or z.value.ce)
    state = State(engine, next(php_frames(engine)))
    yield [state.path_to(value) for value in state.values]


def compare(_):
    for direct, indirect in zip(look(BuiltinEngine()), look(View(BuiltinEngine())), strict=True):
        if direct != indirect:
            sys.exit(f"{direct}\nis not\n{indirect}")
    looks.append(clock.now)
    clock.at(clock.now + 1, compare)


looks = []
hooks.write = lambda *_: None
clock.at(clock.now, compare)
main(2, [b"php", sys.argv[1].encode()])
print(len(looks))
