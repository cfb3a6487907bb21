"""The recorded tables, against the compiler and against the binaries."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from targets.native.viewing import View

from zdbg.cview.departed import Departed
from zdbg.cview.expressions.evaluator import evaluate
from zdbg.cview.facts.handlers import parse_handler
from zdbg.cview.facts.recorded import RecordedFacts, recorded_facts, recorded_versions
from zdbg.cview.history import ValueHistory
from zdbg.cview.scope import Scope
from zdbg.cview.syntax.tokens import tokenize
from zdbg.targets.native.c import fitting
from zdbg.targets.native.c.fitting import check_running, facts_of, handlers_fit
from zdbg.targets.native.c.handler_table import choices, explain_choice, handlers_of
from zdbg.targets.native.c.headers import find_definition, installed_headers
from zdbg.targets.native.process.errors import Unsupported
from zdbg.targets.native.process.probe import VERSIONS

ROOT = Path(__file__).parents[3]

PHP_LITERALS = {"true", "false"}


def headers_of(php):
    return installed_headers(php.path, php.release) or pytest.skip("needs this PHP's headers")


def failed_assertions(php, tmp_path, claims):
    """A claim about a name that this release lacks is no mistake of the table's."""
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    lines = [f'_Static_assert({claim}, "wrong");' for claim in claims]
    source = tmp_path / "claims.c"
    source.write_text("\n".join([f'#include "{ROOT}/tools/record_facts/engine.h"', *lines]))
    includes = [f"-I{headers_of(php)}/{part}" for part in ("", "main", "Zend", "TSRM")]
    command = ["cc", "-fsyntax-only", "-w", "-D_GNU_SOURCE", "-ftrack-macro-expansion=0"]
    errors = subprocess.run([*command, *includes, source], capture_output=True, text=True).stderr
    found = dict(re.findall(r"claims\.c:(\d+):\d+: error: (.*)", errors))
    assert len(found) < len(lines) / 50 and "fatal error" not in errors, errors[:2000]
    return [lines[int(number) - 2] for number, error in found.items() if "wrong" in error]


def member_claims(name, type, prefix="", start=0):
    for member, (_, offset, inner, _, width) in type.members.items():
        if not width:
            yield f"offsetof({name}, {prefix}{member}) == {start + offset}"
            if inner.size:
                yield f"sizeof((({name} *)0)->{prefix}{member}) == {inner.size}"
            if inner.has_members and inner.tag is None:
                yield from member_claims(name, inner, f"{prefix}{member}.", start + offset)


def test_layouts_are_the_compilers(php, tmp_path):
    facts, claims = facts_of(php), []
    typedefs, tags = facts.declarations
    for name in [*typedefs, *(f"{tags[tag][0]} {tag}" for tag in tags)]:
        if (type := facts.types.named(name)).size:
            claims.append(f"sizeof({name}) == {type.size}")
        if type.has_members:
            claims += member_claims(name, type)
    assert len(claims) > 3000
    assert failed_assertions(php, tmp_path, claims) == []


def test_constants_and_signatures_are_the_compilers(php, tmp_path):
    facts = facts_of(php)
    numbers = {name: enum.enumerators[name] for name, enum in facts.types.enumerators.items()}
    numbers |= facts.constants
    claims = [f"({name}) == ({n}{'ull' * (n >= 0)})" for name, n in numbers.items()]
    claims += [
        f"__builtin_types_compatible_p(__typeof__({name}), {facts.types.of(signature.type)})"
        for name, signature in facts.functions.items()
        if name not in facts.macros
        if "va_list" not in str(signature) and "const', ('pointer" not in str(signature)
    ]
    assert failed_assertions(php, tmp_path, claims) == []


@pytest.mark.parametrize("version", ["{}.{}".format(*version) for version in VERSIONS])
def test_each_constant_evaluates_to_its_number(version):
    assert version in recorded_versions()
    target = Departed(facts := recorded_facts(version))
    scope = Scope(target, ValueHistory(target))
    found = {
        name: evaluate(name, scope).integer() for name in facts.constants.keys() - PHP_LITERALS
    }
    assert {name: n for name, n in found.items() if n != facts.constants[name]} == {}
    assert all(tokenize(macro.body) for macro in facts.macros.values())
    for name in set(facts.handlers) - {"ZEND_NULL_HANDLER"}:
        assert set(facts.definitions[parse_handler(name).opcode].opcodes) <= set(facts.opcodes)


@pytest.mark.parametrize("version", recorded_versions())
def test_each_slot_is_explained_as_its_handler_is_named(version):
    facts, explained = recorded_facts(version), set()
    for opcode in facts.opcodes:
        assert explain_choice(facts, opcode, None, None).startswith(f"{opcode}: opcode")
        for slot, found in choices(facts, opcode).items():
            if (name := facts.handlers[slot]) == "ZEND_NULL_HANDLER":
                continue
            explained.add(name)
            assert opcode in facts.definitions[parse_handler(name).opcode].opcodes
            assert ("_OBSERVER" in name) == (found.get("OBSERVER") == "on")
            assert ("_QUICK_" in name) <= (found.get("QUICK_ARG") == "yes")
            assert name.endswith("_JMPNZ_HANDLER") <= (found.get("SMART_BRANCH") == "JMPNZ")
            if "OP_DATA" in found:
                assert found["OP_DATA"] in name.partition("_OP_DATA_")[2]
            if "RETVAL" in found and "OBSERVER" not in name:
                assert f"_RETVAL_{found['RETVAL']}_" in name
    every = {name for opcode in facts.opcodes for name in handlers_of(facts, opcode)}
    assert explained < every == set(facts.handlers) - {"ZEND_NULL_HANDLER"}


def test_the_tool_records_the_table_again(one_php):
    folder, facts = headers_of(one_php), facts_of(one_php)
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    code = (
        "import sys, pathlib; from tools.record_facts.__main__ import *;"
        "print(table_text(HeaderFacts(pathlib.Path(sys.argv[1]).resolve())), end='')"
    )
    text = subprocess.check_output([sys.executable, "-c", code, folder], cwd=ROOT)
    fresh = set(text.decode().splitlines())
    kept = set((ROOT / f"zdbg/cview/facts/{facts.version}.json").read_text().splitlines())
    assert len(fresh & kept) > 0.98 * len(kept)  # another release declares a little more or less


def test_a_stock_php_fits_its_table(runs, php):
    check_running(View(runs, php, "").target)


def test_no_php_fits_the_table_of_another_version(runs, php):
    view = View(runs, php, "")
    for version in set(recorded_versions()) - {view.target.facts.version}:
        other = type(view.target)(recorded_facts(version), None)
        other.inferior = view.process
        with pytest.raises(Unsupported, match=f"not the stock PHP {version}"):
            check_running(other)


def test_a_struct_of_another_size_is_refused(one_php, monkeypatch):
    facts = facts_of(one_php)
    changed = RecordedFacts(facts.version, facts._folder)
    changed._data["tags"]["_zend_executor_globals"][2] += 1 << 12
    monkeypatch.setattr(fitting, "recorded_facts", lambda version: changed)
    with pytest.raises(Unsupported, match="its executor_globals has"):
        facts_of(one_php)


def test_a_shifted_handler_table_does_not_fit():
    names = recorded_facts("8.2").handlers
    addresses = [names.index(name) for name in names]
    assert handlers_fit(names, addresses)
    assert not handlers_fit(names, addresses[:900] + addresses[901:] + addresses[-1:])


def test_a_definition_is_found_in_the_installed_headers(php):
    headers_of(php)
    for name in (
        "ZEND_ECHO",
        "ZEND_ECHO_SPEC_CV_HANDLER",
        "ZEND_ADD_LONG_SPEC_CONST_TMPVARCV_HANDLER",
    ):
        path, lines = find_definition(php.path, php.release, name)
        text = Path(path).read_text("latin-1").split("\n")[lines.start - 1 : lines.stop - 1]
        assert f" {name.partition('_SPEC')[0]}, " in text[0] and text.index("}") == len(text) - 1
    assert find_definition(php.path, php.release, "ZEND_NOTHING") is None
    assert find_definition(php.path, "8.99.0", "ZEND_ECHO") is None
