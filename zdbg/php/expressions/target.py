"""The part of a target that expressions need."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from zdbg.cview.target import CTarget
from zdbg.cview.value import Value
from zdbg.php.engine import Engine
from zdbg.php.values import Zval

if TYPE_CHECKING:
    from zdbg.php.structs import Structs


class PhpTarget(Protocol):
    @property
    def c(self) -> CTarget: ...

    @property
    def engine(self) -> Engine: ...

    @property
    def structs(self) -> Structs: ...

    def zval_value(self, z: Zval) -> Value: ...
