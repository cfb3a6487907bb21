"""Writes a version's table: `python -m tools.record_facts "$(php-config --include-dir)"`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from tools.record_facts.compiler import Headers
from tools.record_facts.declarations import Declared
from tools.record_facts.glossary import glossary
from tools.record_facts.macros import constants, usable_macros
from tools.record_facts.vm import definitions, handlers, opcodes, specs
from zdbg.cview.facts.recorded import FOLDER, as_json
from zdbg.cview.facts.table import Facts


class HeaderFacts(Facts):
    """Each part is worked out at once, and stands in for the property of its name."""

    declarations = constants = macros = opcodes = handlers = glossary = None  # type: ignore

    def __init__(self, folder: Path) -> None:
        headers = Headers(folder)
        declared = Declared(headers)
        self.declarations = declared.declarations
        self.variables = declared.variables
        self.functions = declared.functions
        self.constants = constants(headers)
        self.version = "{PHP_MAJOR_VERSION}.{PHP_MINOR_VERSION}".format_map(self.constants)
        self.macros = usable_macros(headers, self)
        self.opcodes = opcodes(headers)
        self.handlers = handlers(headers)
        self.specs = specs(headers, self.opcode_names)
        self.definitions = definitions(headers, self)
        self.glossary = glossary(headers, self)


def table_text(facts: Facts) -> str:
    """One entry to a line, so that a diff of two versions can be read."""

    def compact(item: Any) -> str:
        return json.dumps(item, separators=(",", ":"))

    def part(table: Any) -> str:
        if not isinstance(table, dict):
            return compact(table)
        return "{\n" + ",\n".join(f"{compact(k)}:{compact(v)}" for k, v in table.items()) + "\n}"

    return "{\n" + ",\n".join(f'"{k}":{part(v)}' for k, v in as_json(facts).items()) + "\n}\n"


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or not Path(arguments[0], "main", "php.h").is_file():
        sys.exit("Give the folder of PHP's headers, which `php-config --include-dir` prints.")
    facts = HeaderFacts(Path(arguments[0]).resolve())
    if "ZTS" in facts.constants or facts.constants["ZEND_DEBUG"]:
        sys.exit("These are the headers of a thread-safe or a debug build: use a stock PHP's.")
    path = Path(FOLDER, f"{facts.version}.json")
    path.write_text(table_text(facts), encoding="ascii")
    print(path)


if __name__ == "__main__":
    main(sys.argv[1:])
