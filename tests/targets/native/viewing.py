"""Looking at a traced php through the C view, as the commands do."""

from types import SimpleNamespace

from zdbg.cview.dumps import Dump
from zdbg.cview.expressions.evaluator import evaluate
from zdbg.cview.formatting.notes import notes_for
from zdbg.cview.formatting.values import format_value
from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.targets.native.c.fitting import facts_of
from zdbg.targets.native.c.frames import c_frames
from zdbg.targets.native.c.stop import NativeStop
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.process import events

#: Notes on PHP's values are the PHP level's, and are left out here.
NO_MEANINGS = SimpleNamespace(
    **dict.fromkeys(("describe", "describe_at", "string_at"), lambda *_: None)
)


class View:
    def __init__(self, runs, php, code=None, *options):
        self.target = NativeCTarget(facts_of(php), lambda: runs.code(php, ""))
        self.target.meanings = NO_MEANINGS
        self.history = ValueHistory(self.target)
        self.scope = Scope(self.target, self.history)
        if code is not None:
            self.process = self.target.inferior = runs.code(php, code, *options)
            self.target.call_engine = lambda f, given: self.process.call(f.address, *given)

    def run_to(self, name):
        """A function, or any handler whose name starts so."""
        process, names = self.process, self.target.facts.handlers
        slots = [slot for slot, handler in enumerate(names) if handler.startswith(name)]
        for slot in slots:
            process.traps.add_handler(slot)
        if not slots:
            process.breakpoints.add(address := self.target.symbols.find(name).address)
        event = self.resume()
        assert isinstance(event, events.Opline if slots else events.Breakpoint), event
        for slot in slots:
            process.traps.remove_handler(slot)
        if not slots:
            process.breakpoints.remove(address)
        return self

    def resume(self):
        self.event = self.process.resume()
        self.select(0)
        return self.event

    def frames(self):
        return c_frames(self.target, self.event if isinstance(self.event, events.Opline) else None)

    def select(self, index):
        frame = next(frame for n, frame in enumerate(self.frames()) if n == index)
        self.scope = Scope(self.target, self.history, NativeStop(self.target, frame, 0))

    def value(self, text):
        return evaluate(text, self.scope)

    def number(self, text):
        return self.value(text).number()

    def string(self, text):
        return self.value(text).c_string().decode()

    def p(self, text):
        return format_value(self.value(text), self.history)

    def notes(self, text):
        return notes_for(self.value(text))

    def dump(self, show):
        printed = []
        show(Dump(self.target, printed.append, printed.append, self.history.options))
        return "".join(printed)
