"""A traced PHP with the engine's views on it."""

from pathlib import Path

import pytest
from phps import opcache_options
from targets.native import tracing

from zdbg.cview.facts.recorded import recorded_facts
from zdbg.php.code import path_of
from zdbg.php.engine import innermost_php_frame
from zdbg.php.holders import Holders
from zdbg.php.refcounts import account_for, holders_text
from zdbg.php.text import php_text
from zdbg.php.variables import find_variable
from zdbg.targets.native.engine import NativeEngine
from zdbg.targets.native.process import events

#: Each with the first version that can run it.
SCRIPTS = {"php7": (7, 4), "php80": (8, 0), "php81": (8, 1), "php84": (8, 4)}


class Inspected:
    def __init__(self, php, process):
        self.process = process
        self.engine = NativeEngine(recorded_facts("{}.{}".format(*php.version)))

    def look(self, event):
        self.engine.look_at(self.process)
        return event

    def step(self):
        """False once the script has ended."""
        return isinstance(self.look(tracing.step(self.process)), events.Opline)

    def steps(self):
        while self.step():
            yield self.frame

    def go(self, count):
        self.process.stop_at = count
        return isinstance(self.look(self.process.resume()), events.Opline)

    def to_echo(self):
        """Runs to the next `echo`, which the scripts use to mark their stops."""
        self.process.stop_at = None
        for slot, name in enumerate(self.engine.memory.layout.facts.handlers):
            if name.startswith("ZEND_ECHO_"):
                self.process.traps.add_handler(slot)
        return isinstance(self.look(self.process.resume()), events.Opline)

    @property
    def frame(self):
        return innermost_php_frame(self.engine)

    def zval(self, name):
        return find_variable(self.engine, self.frame, name.encode())

    def text(self, name):
        return php_text(self.zval(name))

    def holders(self, name):
        """The paths of a variable's holders, which must add up."""
        value = self.zval(name).value
        holders, rest = account_for(value, Holders(self.engine).by_value()[value])
        assert not rest
        return sorted(link.path for link in holders)

    def miscounted(self):
        """What `holders` says of each value whose holders do not add up to its refcount.

        C code that is under way may have counts of its own.
        """
        holders, frame = Holders(self.engine), self.frame
        frames = list(self.engine.call_chain(self.engine.current_frame()))
        is_in_c = any(it.has_flag("ZEND_CALL_TOP") and not it.generator for it in frames[:-1])
        where = f"{path_of(frame.op_array)}:{frame.opline.lineno} {frame.opline.name}"
        return [
            f"{where}: {holders_text(self.engine, value, links, holders.opaque)}"
            for value, links in holders.by_value().items()
            if not value.refcount
            or (account := account_for(value, links)).rest < 0
            or (account.rest and not (account.is_name or is_in_c))
        ]


def inspect(runs, php, code, *options):
    return Inspected(php, runs.code(php, code, *options))


def at_echo(runs, php, code, *options):
    inspected = inspect(runs, php, code, *options)
    assert inspected.to_echo(), runs.out + runs.err
    return inspected


def script(runs, php, name, opcache):
    if php.version < SCRIPTS[name]:
        pytest.skip("the script needs a later PHP")
    path = str(Path(__file__).with_name("scripts") / f"{name}.php")
    options = opcache_options(php) if opcache else []
    return Inspected(php, runs.command(php, [*options, path]))
