"""Asks the C compiler about one PHP's headers."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from elftools.dwarf.compileunit import CompileUnit
from elftools.elf.elffile import ELFFile

from zdbg.cview.syntax.macros import Macro, definition

ENGINE = Path(__file__).with_name("engine.h").resolve()
_OPTIONS = ("-std=gnu11", "-D_GNU_SOURCE", "-w", "-ftrack-macro-expansion=0", "-xc", "-")
_DEBUG = ("-gdwarf-4", "-fno-eliminate-unused-debug-types")
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""


class Headers:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        #: All that are defined in the end. A macro of the system's has "" for its file.
        self.macros: dict[str, Macro] = {}
        code: dict[str, list[str]] = {}
        file = ""
        for line in self._preprocess("", "-dD").splitlines():
            if marker := re.match(r'# \d+ "(.*)"', line):
                # What a system macro expands to is marked as the system's, under the same path.
                file = self.short_name(marker[1])
            elif line.startswith("#define "):
                macro = definition(line.removeprefix("#define "), file)
                self.macros[macro.name] = macro
            elif line.startswith("#undef "):
                self.macros.pop(line.split()[1], None)
            elif file and not line.startswith("#"):
                code.setdefault(file, []).append(line)
        #: PHP's own declarations and inline functions, each on one line, with macros expanded.
        #: Each has the name of its file.
        self.statements = {s: f for f, lines in code.items() for s in _statements(" ".join(lines))}

    def short_name(self, path: str) -> str:
        """Such as `Zend/zend.h`, or "" for a file that is not PHP's."""
        if path == str(ENGINE):
            return "Zend/zend_gc.c"  # its only macros stand for that file's
        full = Path(path).resolve()
        return str(full.relative_to(self.folder)) if full.is_relative_to(self.folder) else ""

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="latin-1")

    def expansions(self, uses: list[str]) -> list[str]:
        """What the preprocessor makes of each line."""
        text = self._preprocess("".join(f"@@ {use}\n" for use in uses), "-P", check=False)
        found = [" ".join(piece.split()) for piece in text.split("@@")[1:]]
        assert len(found) == len(uses)
        return found

    def compile(self, lines: list[str]) -> CompileUnit:
        """The debugging information of the headers, and of those lines that are valid C."""
        lines = list(lines)
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "facts.o")
            while (run := self.run("\n".join(lines), "-c", *_DEBUG, "-o", str(output))).returncode:
                faulty = {int(n) - 1 for n in re.findall(r"lines:(\d+):\d+: error", run.stderr)}
                if not any(lines[number] for number in faulty):
                    raise SystemExit(run.stderr)
                lines = ["" if number in faulty else line for number, line in enumerate(lines)]
            with output.open("rb") as file:
                return next(ELFFile(file).get_dwarf_info().iter_CUs())

    def run(self, code: str, *options: str) -> subprocess.CompletedProcess[str]:
        includes = [f"-I{self.folder / part}" for part in ("", "main", "Zend", "TSRM")]
        source = f'#include "{ENGINE}"\n#line 1 "lines"\n{code}\n'
        command = ["cc", *includes, *options, *_OPTIONS]
        return subprocess.run(command, input=source, capture_output=True, encoding="latin-1")

    def _preprocess(self, code: str, option: str, check: bool = True) -> str:
        run = self.run(code, "-E", option)
        if check and run.returncode:
            raise SystemExit(run.stderr)
        return run.stdout


def _statements(code: str) -> Iterator[str]:
    """Each ends with its semicolon, or with the brace that closes a function."""
    start = depth = 0
    is_function = False
    for mark in re.finditer(rf"{_QUOTED}|(\)\s*)?\{{|[}};]", code):
        last = mark[0][-1]
        if last == "{" and not depth:
            is_function = bool(mark[1])
        depth += (last == "{") - (last == "}")
        if not depth and (last == ";" or (last == "}" and is_function)):
            yield without_attributes(" ".join(code[start : mark.end()].split()))
            start = mark.end()


def without_attributes(code: str) -> str:
    nested = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
    return re.sub(rf"__attribute__ ?{nested} ?|__extension__ ?", "", code).strip()
