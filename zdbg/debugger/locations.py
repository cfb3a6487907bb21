"""Reads what `break`, `list` and their like are given: a function, a line or an address."""

from __future__ import annotations

import re
from typing import NoReturn

from zdbg.cview.facts.handlers import parse_handler
from zdbg.debugger.arguments import unquoted
from zdbg.debugger.breakpoints import Location
from zdbg.debugger.routines import PhpSpec
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError
from zdbg.targets.source import Place

#: How the files of the engine end, in C and here.
ENGINE_FILES = (".c", ".h", ".py")
#: For an opline that uses a handler. A larger program is likely to, and takes long to read.
_MOST_SEARCHED_FILES = 20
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
        self._program, self._source = session.program, session.target.source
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
        if place.level == "engine" and not place.file:
            if offset:
                raise DebuggerError("No line number information available.")
            return self._function(place.function, "")
        if place.level == "engine" and not offset:
            return Location(f"{place.file}:{place.line}", [place])
        return self._line(
            place.file if place.level == "engine" else place.path, place.line + offset
        )

    def _address(self, text: str) -> Location:
        address = self._session.evaluate(text[1:]).integer()
        if (symbol := self._session.target.c.symbols.at(address)) and symbol.is_code:
            return self._in_engine(symbol.name, "") or self._unknown(symbol.name, "")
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
        listed = self._session.state.listed
        if listed and listed.first <= line <= listed.last:
            return self._line(listed.file if listed.level == "engine" else listed.path, line)
        if place and place.level == "engine" and place.file:
            here = self._source.function_at(place._replace(function=""))
            there = self._source.function_at(place._replace(function="", line=line))
            inside = here and there and here.name == there.name
            if inside or not path or line > len(self._program.lines(path)):
                return self._line(place.file, line)
        if not path:
            raise DebuggerError('No symbol table is loaded.  Use the "file" command.')
        return self._line(path, line)

    def _line(self, file: str, line: int) -> Location:
        if found := self._source.find_file(file):
            text = f"{found.file}:{line}"
            if places := self._source.find_line(found.file, line, self.notes.append):
                return Location(text, places)
            raise Unknown(f'No line {line} in file "{found.file}".', Location(text, []), False)
        path = self._program.find_file(file)
        text = f"{self._program.shown(path) if path else file}:{line}"
        location = self.in_php(text, PhpSpec(path or file, max(line, 1)), path)
        if path is None:
            foreign = file.endswith(ENGINE_FILES)
            note = self._source.missing_file_note(file, line) if foreign else None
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
        files = [path] if path else self._program.files()
        return Location(text, [it for file in files for it in self._program.find(spec, file)], spec)

    # Functions

    def _function(self, name: str, file: str) -> Location:
        if file and self._source.find_file(file):
            return self._in_engine(name, file) or self._unknown(name, file)
        if file.endswith((".c", ".h")) and not self._program.find_file(file):
            return self._in_engine(name, "") or self._unknown(name, "")
        path = file and (self._program.find_file(file) or file)
        location = self.in_php(name, PhpSpec(path, function=name), path or None)
        if location.places:
            found = self._source.find_function(name, "", len)
            if found and found[0].function == name:
                whole = f"{found[0].file}:{name}" if found[0].file else f"*{found[0].address:#x}"
                self.notes.append(f"this is the script's; the engine's is {whole}")
            return location
        return (None if file else self._in_engine(name, "")) or self._unknown(name, file)

    def _in_engine(self, name: str, file: str) -> Location | None:
        if not (places := self._source.find_function(name, file, self.notes.append)):
            return None
        self._warn_if_unreached([place.function for place in places])
        return Location(name, places)

    def _warn_if_unreached(self, names: list[str]) -> None:
        called = names[0].removeprefix("zif_") if names[0].startswith("zif_") else ""
        if opcode := _COMPILED_CALLS.get(called):
            self.notes.append(
                f"a direct call is usually compiled to an opcode: try `break {opcode}`"
            )
        if (handler := parse_handler(names[0])) is None or handler.opcode in _UNCOMPILED:
            return
        if len(self._program.files()) > _MOST_SEARCHED_FILES:
            return
        opcode, used = handler.opcode, set[str]()
        for routine in self._program.all_routines():
            if routine.handlers.intersection(names):
                return
            used |= routine.handlers
        if not used:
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

        from zdbg.cview.facts.later import later_name_note

        known = self._program.function_names()
        c = self._session.target.c
        known += [*(function.name for function in c.symbols.functions()), *c.facts.opcodes]
        near = get_close_matches(name[:100], known, 3, 0.8)
        opcode = _opcode_of(name)
        if opcode in c.facts.opcodes:
            near = [opcode, *(it.function for it in self._source.find_function(opcode, "", len))][
                :6
            ]
        hint = f"did you mean {' or '.join(near)}?" if near else None
        php_like = re.fullmatch(r"[\w\\]+(::\w+)?", name) and not re.match(_ENGINE_NAME, name)
        raise Unknown(
            f'Function "{name}" not defined' + (f' in "{file}".' if file else "."),
            Location(name, [], PhpSpec(file, function=name or "?")),
            bool(php_like) and not name.endswith("_function") and self._program.may_grow(),
            self.notes.pop() if self.notes else later_name_note(name, c.facts) or hint,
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
