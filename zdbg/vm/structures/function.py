"""zend_function: an op array, or a built-in."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from zdbg.vm.constants import (
    ZEND_ACC_CALL_VIA_TRAMPOLINE,
    ZEND_ACC_VARIADIC,
    ZEND_INTERNAL_FUNCTION,
    ZEND_USER_FUNCTION,
)
from zdbg.vm.macro import macro
from zdbg.vm.values.heap import heap

if TYPE_CHECKING:
    from zdbg.vm.structures.class_entry import ClassEntry
    from zdbg.vm.structures.frame import ExecuteData
    from zdbg.vm.structures.opline import Op
    from zdbg.vm.values.array import ZendArray
    from zdbg.vm.values.object import ZendObject
    from zdbg.vm.values.string import ZendString
    from zdbg.vm.values.zval import Zval

F = TypeVar("F", bound="Function")


class ArgInfo:
    """A parameter, or a return type."""

    def __init__(self, name: ZendString | None, pass_by_reference: int = 0) -> None:
        self.name = name
        self.class_name: ZendString | None = None
        #: 0, a zval type, _IS_BOOL or IS_CALLABLE. With a class name it is IS_OBJECT.
        self.type_hint = 0
        #: ZEND_SEND_BY_VAL, ZEND_SEND_BY_REF or ZEND_SEND_PREFER_REF.
        self.pass_by_reference = pass_by_reference
        self.allow_null = False
        self.is_variadic = False


class BrkCont:
    """A loop or a switch, by opline numbers. `start` is -1 if it has no temporary to free."""

    def __init__(self, start: int, parent: int) -> None:
        self.start = start
        self.cont = self.brk = 0
        self.parent = parent


class TryCatch:
    """A try statement, by opline numbers; 0 for a part that it lacks."""

    def __init__(self, try_op: int) -> None:
        self.try_op = try_op
        self.catch_op = self.finally_op = self.finally_end = 0


class Function:
    """The fields that C reaches through `common`."""

    type: int
    address: int
    fn_flags: int
    function_name: ZendString | None
    scope: ClassEntry | None
    prototype: Function | None
    #: Not counting a variadic parameter, which is the last of `arg_info`.
    num_args: int
    required_num_args: int
    arg_info: list[ArgInfo]
    return_info: ArgInfo | None
    #: The Closure object that this function is embedded in.
    closure: ZendObject | None
    __slots__ = tuple(__annotations__)

    def __init__(self, type: int) -> None:
        self.type = type
        self.address = heap.reserve(208)
        self.fn_flags = self.num_args = self.required_num_args = 0
        self.function_name = self.scope = self.prototype = self.return_info = self.closure = None
        self.arg_info = []

    @property
    def is_variadic(self) -> bool:
        return bool(self.fn_flags & ZEND_ACC_VARIADIC)

    @property
    def is_trampoline(self) -> bool:
        return bool(self.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE)

    def copy(self) -> Self:
        """A shallow copy at a new address, as inheritance, traits and closures make."""
        twin = _copier(type(self))(self)  # type: ignore[arg-type]
        twin.address = heap.reserve(208)
        return twin

    def send_mode(self, arg_num: int) -> int:
        """How an argument, counted from 1, is passed."""
        return SEND_MODE(self, arg_num)


@macro
def SEND_MODE(function: Function, arg_num: int) -> int:
    if arg_num <= function.num_args:
        return function.arg_info[arg_num - 1].pass_by_reference
    return function.arg_info[-1].pass_by_reference if function.fn_flags & ZEND_ACC_VARIADIC else 0


@cache
def _copier(kind: type[F]) -> Callable[[F], F]:
    """Every closure copies a function, and a loop over the fields would take four times as long."""
    fields = [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]
    lines = ["twin = new(kind)", *(f"twin.{name} = self.{name}" for name in fields), "return twin"]
    namespace = {"new": object.__new__, "kind": kind}
    exec(compile(f"def copy(self): {'; '.join(lines)}", "<copy>", "exec"), namespace)
    return cast("Callable[[F], F]", namespace["copy"])


class OpArray(Function):
    opcodes: list[Op]
    opcodes_address: int
    #: The names of the compiled variables, which take the first slots of a frame.
    vars: list[ZendString]
    #: The number of temporaries, which take the next.
    T: int
    #: `len(vars) + T`.
    slot_count: int
    #: The byte offset of `$this`, or -1.
    this_var: int
    literals: list[Zval]
    literals_address: int
    brk_cont_array: list[BrkCont]
    try_catch_array: list[TryCatch]
    #: Shared between copies until one writes. Before a closure is made, the variables of its
    #: `use` list are IS_CONSTANT here, with IS_LEXICAL_VAR or IS_LEXICAL_REF as const_flags.
    static_variables: ZendArray | None
    filename: ZendString
    line_start: int
    line_end: int
    doc_comment: ZendString | None
    #: In bytes. The cache has an entry for each eight, and is made by the first call.
    cache_size: int
    run_time_cache: list[Any] | None
    __slots__ = tuple(__annotations__)

    def __init__(self, filename: ZendString, type: int = ZEND_USER_FUNCTION) -> None:
        super().__init__(type)
        self.opcodes, self.vars, self.literals = [], [], []
        self.brk_cont_array, self.try_catch_array = [], []
        self.opcodes_address = self.literals_address = 0
        self.T = self.slot_count = self.cache_size = self.line_start = self.line_end = 0
        self.this_var = -1
        self.filename = filename
        self.static_variables = self.doc_comment = self.run_time_cache = None


class InternalFunction(Function):
    handler: Callable[[ExecuteData, Zval], None]
    __slots__ = tuple(__annotations__)

    def __init__(self, name: ZendString, handler: Callable[[ExecuteData, Zval], None]) -> None:
        super().__init__(ZEND_INTERNAL_FUNCTION)
        self.function_name = name
        self.handler = handler
