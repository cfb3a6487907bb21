"""A step from a frame, a value or the engine to what it holds, and the PHP path of such steps."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from zdbg.php.names import LONGEST_NAME, key_text, printable, unmangled
from zdbg.php.values import IS_DOUBLE, Zval

#: What a link's `key` is depends on its kind.
Kind: TypeAlias = Literal[
    # An array's key, or a name's bytes.
    "element",
    "key",
    "property",
    "variable",
    "static property",
    # Nothing.
    "indirect",
    "reference",
    "property table",
    # Words that name the holder, such as "argument 1 of f()".
    "argument",
    "call",
    "constant",
    "default",
    "engine",
    "exception",
    "fixture",  # kept by the engine for every script
    "garbage",  # stands for a root where there is none
    "literal",
    "name",
    "state",
    "static variables",
    "temporary",
    "yielded",  # a generator's "key" or "value"
    # Only `Engine.internals` gives these. Their value is no counted one.
    "frame",
    "function",
    "hidden",
]

KEY_WIDTH, _PATH_KEY_WIDTH = 30, 1000
#: Their words have an "of" in them, so that a step after them needs brackets.
_PHRASES = ("argument", "call", "default", "literal", "name")
_KEYED = ("element", "key")
_STEPS = (*_KEYED, "property", "property table", "reference", "indirect")
_PREFIXES = {"key": "key of ", "reference": "reference behind ", "property table": "properties of "}


class Link:
    __slots__ = ("certain", "container", "key", "kind", "parent", "place", "value", "zval")

    def __init__(
        self,
        kind: Kind,
        key: Any,
        zval: Any,
        value: Any,
        container: Any = None,
        parent: Link | None = None,
        place: str = "",
    ) -> None:
        self.kind = kind
        self.key = key
        #: None where a plain pointer holds the value, as for a key.
        self.zval = zval
        #: The counted value that it leads to, or None.
        self.value = value
        #: The frame, array, object or reference that the zval lies in, if that is known.
        self.container = container
        #: How the value that this lies in was reached. None for a root.
        self.parent = parent
        #: What goes before a variable's name, such as "global " or "Cart::".
        self.place = place
        #: False where the count may be gone, or never have been taken.
        self.certain = True

    @property
    def name(self) -> str:
        """Without its place: `$a`, `[1]`, `->next`, or its words."""
        if self.kind in _KEYED:
            return f"[{key_text(self.key, KEY_WIDTH)}]"
        if self.kind in ("property", "variable", "static property"):
            return ("->" if self.kind == "property" else "$") + self.bare_name
        return "state" if self.kind == "yielded" else self.key

    @property
    def _whole_name(self) -> str:
        """A long path is cut in the middle, so the end of a key counts too."""
        return f"[{key_text(self.key, _PATH_KEY_WIDTH)}]" if self.kind in _KEYED else self.name

    @property
    def bare_name(self) -> str:
        """A variable's or a property's, without `$` or `->`."""
        return printable(unmangled(self.key), LONGEST_NAME)

    @property
    def step(self) -> str:
        """What it adds to the path of the value that it lies in: `[1]`, `->next`, `::$bound`."""
        if self.kind in _STEPS:
            return self.name
        return f"::{self.key if self.kind == 'yielded' else self.name}"

    @property
    def path(self) -> str:
        """From its root: `$box["inner"]->next`, or `$this of $closure`."""
        chain = [self]
        while (parent := chain[-1].parent) is not None:
            chain.append(parent)
        root = chain.pop()
        path, is_phrase = root.place + root.name, root.kind in _PHRASES
        for link in reversed(chain):
            if link.kind not in _STEPS:
                path, is_phrase = f"{link.place}{link.name} of {path}", True
            elif step := link._whole_name:
                path, is_phrase = (f"({path})" if is_phrase else path) + step, False
        return _PREFIXES.get(self.kind, "") + path


def link_to(kind: Kind, key: Any, z: Zval, container: Any = None, place: str = "") -> Link:
    """The link that a zval is. Its value may have been freed."""
    value = z.value if z.type > IS_DOUBLE else None
    return Link(kind, key, z, value if hasattr(value, "gc_type") else None, container, None, place)


def pointer_link(kind: Kind, key: Any, value: Any, certain: bool = True) -> Link:
    link = Link(kind, key, None, value)
    link.certain = certain
    return link
