"""`set` and `show` for how values are printed."""

from __future__ import annotations

from zdbg.cview.options import PrintOptions
from zdbg.debugger.commands.registry import command
from zdbg.debugger.session import Session

#: Each setting's name, what it does, and the sentence that `show` makes of its value.
_SETTINGS = {
    "print pretty": (
        "whether a struct is printed with one member on each line",
        "Pretty formatting of structures is {}.",
    ),
    "print array": (
        "whether an array is printed with one element on each line",
        "Pretty formatting of arrays is {}.",
    ),
    "print array-indexes": (
        "whether an array's elements come with their indexes",
        "Printing of array indexes is {}.",
    ),
    "print null-stop": (
        "whether a char array ends at its first NUL",
        "Printing of char arrays to stop at first null char is {}.",
    ),
    "print address": ("whether pointers show their addresses", "Printing of addresses is {}."),
    "print symbol": (
        "whether a pointer names the function or variable that it points to",
        "Printing of symbols when printing pointers is {}.",
    ),
    "print union": (
        "whether a union inside a struct is printed",
        "Printing of unions interior to structures is {}.",
    ),
    "print elements": (
        "how many characters or elements are printed",
        "Limit on string chars or array elements to print is {}.",
    ),
    "print repeats": (
        "how many equal elements are printed before they are counted instead",
        "Threshold for repeated print elements is {}.",
    ),
    "print max-depth": ("how deep nested structs are printed", "Maximum print depth is {}."),
    "max-value-size": ("how many bytes a value may take", "Maximum value size is {}."),
    "output-radix": (
        "the base in which numbers are printed: 8, 10 or 16",
        "Default output radix for printing of values is {}.",
    ),
}


def _register(name: str, purpose: str, sentence: str) -> None:
    attribute = name.removeprefix("print ").replace("-", "_")
    is_switch = isinstance(getattr(PrintOptions(), attribute), bool)

    def change(session: Session, argument: str) -> None:
        session.value_history.options.change(attribute, argument)

    def show(session: Session, argument: str) -> None:
        session.console.out(sentence.format(session.value_history.options.text(attribute)) + "\n")

    change.__doc__, show.__doc__ = f"Set {purpose}.", f"Show {purpose}."
    values = "on|off" if is_switch else "8|10|16" if attribute == "output_radix" else "unlimited"
    usage = f"set {name} {'NUMBER|' * (values == 'unlimited')}{values}"
    command(f"set {name}", usage=usage, complete=values if "|" in values else None)(change)
    command(f"show {name}")(show)


for _name, _texts in _SETTINGS.items():
    _register(_name, *_texts)


def _for_cplusplus(session: Session, argument: str) -> None:
    """Accepted for the sake of init files. As in gdb, it has no effect on C."""


for _name in ("object", "vtbl", "static-members", "demangle", "asm-demangle"):
    command(f"set print {_name}", usage=f"set print {_name} on|off", complete="on|off")(
        _for_cplusplus
    )
