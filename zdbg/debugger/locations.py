"""Reads what `break`, `list` and their like are given: a function, a line or an address."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NoReturn

import zdbg.vm.handlers  # noqa: F401  (importing them registers them)
from zdbg.cview.facts.handlers import parse_handler
from zdbg.debugger.arguments import unquoted
from zdbg.debugger.breakpoints import Location, PhpSpec, Place, engine_place, php_place
from zdbg.debugger.program import names_file
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.symbols.functions import (
    EngineFunction,
    all_functions,
    code_symbol,
    find_function,
    function_at,
    function_names,
    shown_file,
    source_files,
)
from zdbg.vm.macro import MACROS
from zdbg.vm.opcodes import OPCODES
from zdbg.vm.specialiser.probes import code_lines
from zdbg.vm.specialiser.table import handler_name

if TYPE_CHECKING:
    from zdbg.debugger.session import Session

#: What PHP 7.1 and later add to the names of handlers.
_LATER_SUFFIXES = r"_(RETVAL_(UN)?USED|OP_DATA_[A-Z]+|JMPN?Z|QUICK|OBSERVER|TAILCALL)(?=_)"
_ENGINE_NAME = r"_*(?i:zend|zif|zim|php|zval|gc)_"


class Unknown(DebuggerError):
    """Nothing has that name yet. `waiting` is the location that would wait for it."""

    def __init__(
        self, message: str, waiting: Location, likely: bool, note: str | None = None
    ) -> None:
        super().__init__(message, note)
        self.waiting = waiting
        #: Whether the script may well load it later.
        self.likely = likely


class Locator:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._program = session.program
        #: Hints for the user, to follow the command's own words.
        self.notes: list[str] = []

    def find(self, text: str) -> Location:
        text = unquoted(text.strip())
        if text.startswith("*"):
            return self._address(text)
        if re.fullmatch(r"[+-][0-9]{1,9}|", text):
            return self._relative(int(text or 0))
        file, rest = "", text
        if parts := re.fullmatch(r"(.*[^:]):([^:]+(?:::[^:]+)?)", text):
            file, rest = unquoted(parts[1].strip()), parts[2].strip()
        if re.fullmatch(r"[0-9]{1,9}", rest):
            return self._line(file, int(rest)) if file else self._bare_line(int(rest))
        return self._function(unquoted(rest).removesuffix("()").replace("->", "::"), file)

    def _selected(self) -> Place | None:
        frames = self._session.frames
        return frames.place(frames.selected) if frames else None

    def _relative(self, offset: int) -> Location:
        if (place := self._selected()) is None:
            raise DebuggerError("No default breakpoint address now.")
        if place.level == "engine" and not offset:
            return Location(f"{place.file}:{place.line}", [place])
        return self._line(
            place.file if place.level == "engine" else place.path, place.line + offset
        )

    def _address(self, text: str) -> Location:
        address = self._session.evaluate(text[1:]).integer()
        if symbol := code_symbol(address):
            return self._function(symbol[0], "")
        location = self.in_php(text, PhpSpec(address=address))
        if not location.places:
            raise DebuggerError(f"No function or opline lies at address {address:#x}.")
        return location

    # Lines

    def _bare_line(self, line: int) -> Location:
        """A line of the script, unless the user is looking at that line of the engine."""
        stack, place = self._session.stack, self._selected()
        php = stack and stack.php.frames and stack.php.place(stack.php.selected)
        path = php.path if php else self._program.path
        listed = self._session.state.extras.get("listed")
        if listed and listed.first <= line <= listed.last:
            return self._line(listed.file if listed.level == "engine" else listed.path, line)
        if place and place.level == "engine":
            here, there = function_at(place.file, place.line), function_at(place.file, line)
            inside = here and there and here.name == there.name
            if inside or not path or line > len(self._program.lines(path)):
                return self._line(place.file, line)
        if not path:
            raise DebuggerError('No symbol table is loaded.  Use the "file" command.')
        return self._line(path, line)

    def _line(self, file: str, line: int) -> Location:
        if engine_file(file):
            return self._engine_line(engine_file(file) or file, line)
        path = self._program.find_file(file)
        text = f"{self._program.shown(path) if path else file}:{line}"
        location = self.in_php(text, PhpSpec(path or file, max(line, 1)), path)
        if path is None:
            foreign = file.endswith((".c", ".h", ".py"))
            note = "the engine's source is Python; `info sources` lists it" if foreign else None
            likely = not foreign and self._program.may_grow()
            raise Unknown(f"No source file named {file}.", location, likely, note)
        if not location.places and self._program.routines(path):
            raise Unknown(f'No line {line} in file "{self._program.shown(path)}".', location, False)
        if location.places and location.places[0].line != line:
            self.notes.append(
                f"line {line} has no code; the next that has is {location.places[0].line}"
            )
        return location

    def in_php(self, text: str, spec: PhpSpec, path: str | None = None) -> Location:
        program, places = self._program, []
        for file in [path] if path else program.files():
            routines = program.routines(file)
            places += [php_place(program, routines[i], n) for i, n in spec.find(routines)]
        return Location(text, places, spec)

    def _engine_line(self, file: str, line: int) -> Location:
        """In an opcode's definition, the line is in each of the handlers that have kept it."""
        text, last = f"{file}:{line}", function_at(file, 1 << 30)
        for start in range(line, max(line, last.line if last else 0) + 1):
            found = function_at(file, start)
            if found and (start == line or found.line == start):
                functions = _handlers_of(found.name.removesuffix("_HANDLER")) or [found]
                lines = [(function, code_lines(function.function)) for function in functions]
                if moved := min((n for _, own in lines for n in own if n >= line), default=0):
                    if moved != line:
                        self.notes.append(f"line {line} has no code; the next that has is {moved}")
                    self._warn_of_macro(found)
                    return Location(
                        text, [engine_place(f, moved) for f, own in lines if moved in own]
                    )
        raise Unknown(f'No line {line} in file "{file}".', Location(text, []), False)

    # Functions

    def _function(self, name: str, file: str) -> Location:
        if file and engine_file(file):
            return self._in_engine(name, file) or self._unknown(name, file)
        path = file and (self._program.find_file(file) or file)
        location = self.in_php(name, PhpSpec(path, function=name), path or None)
        if location.places:
            if found := find_function(name):
                self.notes.append(f"this is the script's; the engine's is {found.file}:{name}")
            return location
        return (None if file else self._in_engine(name, "")) or self._unknown(name, file)

    def _in_engine(self, name: str, file: str) -> Location | None:
        functions = self._engine_functions(name)
        if file:
            functions = [f for f in all_functions() if f.name == name and names_file(file, f.file)]
        if not functions:
            return None
        self._warn_of_macro(functions[0])
        self._warn_if_unreached(functions)
        return Location(name, [engine_place(f) for f in functions])

    def _engine_functions(self, name: str) -> list[EngineFunction]:
        if found := find_function(name):
            return [found]
        if handlers := _handlers_of(name):
            return handlers
        if parse_handler(name) and (found := find_function(re.sub(_LATER_SUFFIXES, "", name))):
            self.notes.append(
                f"that name is from PHP 7.1 or later; in 7.0 the handler is {found.name}"
            )
        elif found := _builtin_named(name):
            self.notes.append(f"{name} is built in; in the engine it is {found.name}")
        return [found] if found else []

    def _warn_of_macro(self, found: EngineFunction) -> None:
        if "_HANDLER" not in found.name and found.function in MACROS:
            self.notes.append(
                f"{found.name} is a macro: handlers have it inlined, and do not stop there"
            )

    def _warn_if_unreached(self, functions: list[EngineFunction]) -> None:
        name = functions[0].name
        if opcode := _COMPILED_CALLS.get(
            name.removeprefix("zif_") if name.startswith("zif_") else ""
        ):
            self.notes.append(
                f"a direct call is usually compiled to an opcode: try `break {opcode}`"
            )
        opcode, routines = functions[0].opcode, self._program.all_routines()
        used = {handler for routine in routines for handler in routine.handlers}
        if (
            opcode is None
            or opcode in _UNCOMPILED
            or not routines
            or used & {f.name for f in functions}
        ):
            return
        others = ", ".join(sorted(found for found in used if _opcode_of(found) == opcode))
        script = "the code loaded so far" if self._program.may_grow() else "the script"
        self.notes.append(
            f"{script} never runs this handler; for {opcode} it uses {others}"
            if others
            else f"{script} has no {opcode} opline"
        )

    def _unknown(self, name: str, file: str) -> NoReturn:
        from difflib import get_close_matches

        known = [routine.name for routine in self._program.all_routines()]
        near = get_close_matches(name[:100], [*known, *function_names(), *OPCODES], 3, 0.8)
        opcode = _opcode_of(name)
        if opcode in OPCODES:
            near = [opcode, *(found.name for found in _handlers_of(opcode))][:6]
        php_like = re.fullmatch(r"[\w\\]+(::\w+)?", name) and not re.match(_ENGINE_NAME, name)
        raise Unknown(
            f'Function "{name}" not defined' + (f' in "{file}".' if file else "."),
            Location(name, [], PhpSpec(file, function=name or "?")),
            bool(php_like) and not name.endswith("_function") and self._program.may_grow(),
            f"did you mean {' or '.join(near)}?" if near else None,
        )


#: The functions that the compiler turns into opcodes.
_COMPILED_CALLS = {
    "strlen": "ZEND_STRLEN",
    "defined": "ZEND_DEFINED",
    **dict.fromkeys(("call_user_func", "call_user_func_array"), "ZEND_INIT_USER_CALL"),
    **{
        f"is_{kind}": "ZEND_TYPE_CHECK"
        for kinds in (
            "null bool long int integer float double",
            "real string array object resource",
        )
        for kind in kinds.split()
    },
}
#: The opcodes that run although no script contains them.
_UNCOMPILED = ("ZEND_HANDLE_EXCEPTION", "ZEND_CALL_TRAMPOLINE")


def _opcode_of(name: str) -> str:
    handler = parse_handler(name)
    return handler.opcode if handler else name.removesuffix("_HANDLER")


def _handlers_of(opcode: str) -> list[EngineFunction]:
    if opcode not in OPCODES:
        return []
    slots = range(OPCODES[opcode] * 25, OPCODES[opcode] * 25 + 25)
    names = dict.fromkeys(name for slot in slots if (name := handler_name(slot)).startswith(opcode))
    return list(filter(None, map(find_function, names)))


def _builtin_named(name: str) -> EngineFunction | None:
    if "::" in name:
        return find_function(f"zim_{name.replace('::', '_')}")
    return find_function(f"zif_{name.lower()}") if name.isidentifier() else None


def engine_file(name: str) -> str | None:
    if not name.endswith(".py"):
        return None
    return next((file for file in source_files() if names_file(shown_file(name), file)), None)
