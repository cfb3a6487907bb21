"""Checks a table of facts against a binary, which may be another release or configuration.

PHP keeps its ABI within a version, but only by custom, and options of `configure` can add members.
So the sizes that the linker gave to variables, the shape of the handler table and a few values
that the engine always has must all be as the table says.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from zdbg.cview.facts.recorded import recorded_facts
from zdbg.cview.facts.table import Facts
from zdbg.errors import MemoryFault
from zdbg.targets.native.c.target import NativeCTarget
from zdbg.targets.native.process import elf
from zdbg.targets.native.process.errors import Unsupported
from zdbg.targets.native.process.layout import Layout
from zdbg.targets.native.process.probe import Php

#: Each stands for the structs that it holds too.
_SIZED = "executor_globals", "compiler_globals", "std_object_handlers", "zend_empty_array"
#: A patch release may add members to these, at the end only. `_faults` looks at late ones.
_GROWING = "executor_globals", "compiler_globals"


def facts_of(php: Php) -> Facts:
    """The table of a PHP's version, if the sizes in its file agree. It is not started."""
    facts, image = recorded_facts(php.release), elf.image(php.path)
    if facts is None or image is None:
        raise Unsupported(f"zdbg has no table of facts for PHP {php.release}.")
    if php.debug:
        raise _misfit(facts, "it is a debug build, whose structs and functions differ")
    for name in _SIZED:
        size, expected = image.symbols[name][1], facts.types.of(facts.variables[name]).size
        if size < expected or (size > expected and name not in _GROWING):
            raise _misfit(facts, f"its {name} has {size} bytes, not {expected}")
    return facts


def check_running(target: NativeCTarget) -> None:
    """For a process whose modules have started. It takes a few reads."""
    try:
        fault = next(_faults(target), None)
    except MemoryFault:
        fault = "its structs have another layout"
    if fault:
        raise _misfit(target.facts, fault)


def _faults(target: NativeCTarget) -> Iterator[str]:
    assert target.inferior
    if not handlers_fit(target.facts.handlers, target.inferior.handlers):
        yield "its handler table is arranged differently"
    executor, compiler = map(target.variable, _GROWING)
    opcodes, exception = target.facts.opcodes, target.variable("zend_ce_exception")
    table = compiler["class_table"].integer()
    entry = target.pointer("zval", target.executor.find(table, b"exception"))
    methods = exception["function_table"].pointer().integer()
    method = target.pointer("zval", target.executor.find(methods, b"getcode"))["value.func"]
    checks = {
        "zend_executor_globals": executor["exception_op.opcode"].integer()
        == opcodes["ZEND_HANDLE_EXCEPTION"]
        and executor["call_trampoline_op.opcode"].integer() == opcodes["ZEND_CALL_TRAMPOLINE"],
        "zend_compiler_globals": entry["value.ce"].integer() == exception.integer(),
        "zend_class_entry": exception["info.internal.module.name"].c_string(8) == b"Core",
        "zend_internal_function": method["common.scope"].integer() == exception.integer()
        and method["internal_function.module.name"].c_string(8) == b"Core",
    }
    yield from (f"its {name} has another layout" for name, holds in checks.items() if not holds)


def handlers_fit(names: Sequence[str], addresses: Sequence[int]) -> bool:
    """Slots with one name must have one address, and only the null handler's may have its."""
    if len(names) != len(addresses):
        return False
    address_of = dict(zip(names, addresses, strict=True))
    nulls = [name for name, a in address_of.items() if a == address_of["ZEND_NULL_HANDLER"]]
    return len(nulls) == 1 and list(map(address_of.get, names)) == list(addresses)


def _misfit(facts: Facts, reason: str) -> Unsupported:
    return Unsupported(f"This is not the stock PHP {facts.version} that zdbg knows: {reason}.")


def layout_of(facts: Facts) -> Layout:
    """What the machine level needs of a table."""

    def offset(struct: str, path: str) -> int:
        return facts.types.named(struct).member_at(path)[0]

    return Layout(
        facts.types.named("zend_op").size,
        offset("zend_op", "handler"),
        offset("zend_execute_data", "func"),
        offset("zend_op_array", "filename"),
        offset("zend_string", "len"),
        offset("zend_string", "val"),
        offset("zval", "u1.v.type"),
        offset("zend_reference", "val"),
        *(facts.constants[name] for name in ("IS_LONG", "IS_REFERENCE", "IS_INDIRECT")),
    )
