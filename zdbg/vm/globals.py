"""EG and CG: the state of the one engine in this process. They are never rebound."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar, cast

from zdbg.vm.constants import E_ALL, E_DEPRECATED, E_NOTICE, E_STRICT, IS_NULL
from zdbg.vm.opcodes import ZEND_CALL_TRAMPOLINE, ZEND_HANDLE_EXCEPTION
from zdbg.vm.structures.frame import ExecuteData, VmStack
from zdbg.vm.structures.opline import Op
from zdbg.vm.upcalls import upcalls
from zdbg.vm.values.array import GlobalSymbolTable, zend_new_array
from zdbg.vm.values.buckets import zend_hash_real_init
from zdbg.vm.values.heap import HEAP_START
from zdbg.vm.values.zval import Zval, new_zval

if TYPE_CHECKING:
    from zdbg.vm.structures.class_entry import ClassEntry
    from zdbg.vm.structures.constant import Constant
    from zdbg.vm.structures.function import Function, OpArray
    from zdbg.vm.syntax.nodes import Ast
    from zdbg.vm.values.object import ZendObject
    from zdbg.vm.values.string import ZendString

T = TypeVar("T")

EXECUTOR_GLOBALS_ADDRESS = 0x555555B3E400


class Registry(dict[bytes, T]):
    """Functions, classes or constants by name. Built-ins enter when they are first asked for."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def find(self, key: bytes) -> T | None:
        if key not in self:
            upcalls.load_builtin(self.kind, key)
        return self.get(key)

    def names(self) -> list[bytes]:
        """Every key, built-ins first, whether they are loaded or not."""
        return list(dict.fromkeys([*upcalls.builtin_names(self.kind), *self]))


class ExecutorGlobals:
    #: The null that a failed read gives, and the cell that a failed write goes to.
    uninitialized_zval: Zval
    error_zval: Zval
    symbol_table: GlobalSymbolTable
    #: By resolved path, in order.
    included_files: dict[bytes, ZendString]
    error_reporting: int
    exit_status: int
    #: By lower-case name. A declaration that waits for its opline has a key that starts with NUL.
    function_table: Registry[Function]
    class_table: Registry[ClassEntry]
    zend_constants: Registry[Constant]
    vm_stack: VmStack
    current_execute_data: ExecuteData | None
    scope: ClassEntry | None
    #: Code that a debugger evaluates, to which no member is private or protected.
    trusted_code: Function | None
    precision: int
    ticks_count: int
    #: IS_UNDEF when the script has set none.
    user_error_handler: Zval
    user_error_handler_error_reporting: int
    user_exception_handler: Zval
    #: The handlers that the current ones replaced.
    user_error_handlers: list[tuple[Zval, int]]
    user_exception_handlers: list[Zval]
    lambda_count: int
    exception: ZendObject | None
    prev_exception: ZendObject | None
    opline_before_exception: Op | None
    #: Where a frame goes when something throws. It is its own next opline.
    exception_op: Op
    call_trampoline_op: Op
    active: bool
    #: `zend.assertions`: 1 runs them, 0 jumps over them, -1 does not compile them.
    assertions: int
    __slots__ = tuple(__annotations__)

    def __init__(self) -> None:
        self.uninitialized_zval = new_zval(IS_NULL)
        self.error_zval = new_zval(IS_NULL)
        self.symbol_table = _global_symbol_table()
        self.included_files = {}
        self.error_reporting = E_ALL & ~(E_NOTICE | E_STRICT | E_DEPRECATED)
        self.exit_status = self.ticks_count = self.lambda_count = 0
        self.function_table = Registry("function")
        self.class_table = Registry("class")
        self.zend_constants = Registry("constant")
        self.vm_stack = VmStack(HEAP_START + 0x30)
        self.current_execute_data = self.scope = self.trusted_code = None
        self.precision = 14
        self.user_error_handler = new_zval()
        self.user_error_handler_error_reporting = 0
        self.user_exception_handler = new_zval()
        self.user_error_handlers, self.user_exception_handlers = [], []
        self.exception = self.prev_exception = self.opline_before_exception = None
        self.exception_op = Op(ZEND_HANDLE_EXCEPTION, 0)
        self.call_trampoline_op = Op(ZEND_CALL_TRAMPOLINE, 0)
        self.active = False
        self.assertions = 1


def _global_symbol_table() -> GlobalSymbolTable:
    table = zend_new_array(64)
    zend_hash_real_init(table, False)
    table.address = EXECUTOR_GLOBALS_ADDRESS + 304
    table.__class__ = GlobalSymbolTable
    return cast(GlobalSymbolTable, table)


class CompilerGlobals:
    def __init__(self) -> None:
        self.active_class_entry: ClassEntry | None = None
        self.active_op_array: OpArray | None = None
        self.compiled_filename: ZendString | None = None
        self.zend_lineno = 0
        #: One string for each file name, however often the file is compiled.
        self.filenames_table: dict[bytes, ZendString] = {}
        self.in_compilation = False
        self.short_tags = True
        #: There has been a syntax error, and it has not been reported as E_PARSE.
        self.parse_error = False
        #: After a bailout, counts may be wrong, so shutdown frees nothing.
        self.unclean_shutdown = False
        self.ast: Ast | None = None


EG = ExecutorGlobals()
CG = CompilerGlobals()
