"""Where an opcode's handlers are in the table, and how an opline chooses among them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from math import prod

from zdbg.cview.facts.handlers import parse_handler
from zdbg.cview.facts.table import Facts

_KINDS = "CONST", "TMP", "VAR", "UNUSED", "CV"
#: An index is a number with a digit for each of the opcode's rules, most significant first.
_DIGITS = {
    "OP1": _KINDS,
    "OP2": _KINDS,
    "OBSERVER": ("off", "on"),
    "RETVAL": ("UNUSED", "USED"),
    "QUICK_ARG": ("no", "yes"),
    "OP_DATA": _KINDS,
    "ISSET": ("isset", "empty"),
    "SMART_BRANCH": ("none", "JMPZ", "JMPNZ"),
}
_MOST_SUMS = 5


def handlers_of(facts: Facts, opcode: str) -> list[str]:
    """With those that opcache's optimiser chooses when it knows the operands' types."""
    names = dict.fromkeys(facts.handlers)
    definitions = {key for key, d in facts.definitions.items() if opcode in d.opcodes}
    return [name for name in names if name.partition("_SPEC_")[0] in definitions]


def slots_of(facts: Facts, handler: str) -> list[int]:
    return [slot for slot, name in enumerate(facts.handlers) if name == handler]


def choices(facts: Facts, opcode: str) -> dict[int, dict[str, str]]:
    """For each of an opcode's slots, what every rule must find for an opline to get it."""
    first, rules = facts.specs[opcode]
    rules = tuple(rule for rule in _DIGITS if rule in rules)
    rows = product(*(_DIGITS[rule] for rule in rules))
    return {slot: dict(zip(rules, row, strict=True)) for slot, row in enumerate(rows, first)}


def _sum(table: dict[int, dict[str, str]], terms: Iterable[object]) -> str:
    rules = list(table[min(table)])
    weights = [prod(len(_DIGITS[later]) for later in rules[n + 1 :]) for n in range(len(rules))]
    pairs = zip(terms, weights, strict=True)
    return " + ".join([str(min(table)), *(f"{t} * {w}" if w > 1 else str(t) for t, w in pairs)])


def slot_sum(facts: Facts, opcode: str, slot: int) -> str:
    """How an opline comes by a slot. Empty for an opcode that has only one."""
    table = choices(facts, opcode)
    if slot not in table:
        return f"{slot}: the optimiser chose this one, from what it knows of the opline"
    terms = _sum(table, [_DIGITS[rule].index(word) for rule, word in table[slot].items()])
    words = ", ".join(f"{rule.lower()} {word}" for rule, word in table[slot].items())
    return words and f"{terms} = {slot}  ({words})"


def explain_choice(facts: Facts, opcode: str, handler: str | None, slot: int | None) -> str:
    """The text of `info handler`. `slot` is that of the current opline, if it is about that."""
    table = choices(facts, opcode)
    marked = [slot] if slot is not None else slots_of(facts, handler or "")
    lines = [
        f"{handler or opcode}: opcode {facts.opcodes[opcode]}",
        f"index = {_sum(table, map(str.lower, table[min(table)]))}",
        *filter(None, (slot_sum(facts, opcode, index) for index in marked[:_MOST_SUMS])),
    ]
    lines += ["", *_grid(facts, table, marked), ""]
    names = filter(None, (parse_handler(facts.handlers[index]) for index in table))
    own = next((name.opcode for name in names), opcode)
    lines.append(f"Each cell is {own}_SPEC_<cell>_HANDLER, and - is ZEND_NULL_HANDLER.")
    if "COMMUTATIVE" in facts.specs[opcode].rules:
        lines.append("The operands are swapped first if op1's type is the smaller number.")
    others = (key for key, d in facts.definitions.items() if opcode in d.opcodes)
    typed = [key for key in others if key not in facts.opcodes]
    if typed:
        lines.append(f"Opcache's optimiser may choose a handler of {', '.join(typed)} instead.")
    return "\n".join(lines) + "\n"


def _grid(facts: Facts, table: dict[int, dict[str, str]], marked: list[int]) -> list[str]:
    """The last rule runs across. A row with no handler in it is left out."""

    def cell(slot: int) -> str:
        handler = parse_handler(facts.handlers[slot])
        text = ("_".join(handler.variant) or "(any)") if handler else "-"
        return f"[{text}]" if slot in marked else text

    if len(table) == 1:
        return [cell(min(table))]
    *down, across = table[min(table)]
    columns = _DIGITS[across]
    heading = " \\ ".join(filter(None, (", ".join(down), across))).lower()
    rows = [[heading, *(f"{number} {word}" for number, word in enumerate(columns))]]
    for start in list(table)[:: len(columns)]:
        cells = [cell(start + column) for column in range(len(columns))]
        words = (f"{_DIGITS[rule].index(table[start][rule])} {table[start][rule]}" for rule in down)
        if set(cells) != {"-"}:
            rows.append([", ".join(words), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
