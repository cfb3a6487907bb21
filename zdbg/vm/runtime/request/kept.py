"""Counted values that built-ins keep between calls, so that their holders can be listed."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from zdbg.vm.values.zval import Zval

#: By a description such as "autoloader": what gives the cells that are kept now.
keepers: dict[str, Callable[[], Iterable[Zval]]] = {}
