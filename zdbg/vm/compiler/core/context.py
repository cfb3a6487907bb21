"""What the compiler remembers about the file and the op array that it is in."""

from __future__ import annotations

from zdbg.vm.compiler.core.znodes import Znode
from zdbg.vm.globals import CG
from zdbg.vm.structures.function import OpArray
from zdbg.vm.structures.opline import Op
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.syntax.tokens import T_CLASS, T_CONST, T_FUNCTION
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import Zval


class Unwind:
    """A loop, a switch or a `try` with `finally`: what a jump out of it has to do first."""

    def __init__(self, opcode: int, variable: Znode | None, offset: int) -> None:
        #: ZEND_FREE, ZEND_FE_FREE or ZEND_FAST_CALL.
        self.opcode = opcode
        #: None for a loop with nothing to free.
        self.variable = variable
        #: Its place in brk_cont_array or try_catch_array.
        self.offset = offset


class Label:
    def __init__(self, opline_num: int, brk_cont: int) -> None:
        self.opline_num = opline_num
        self.brk_cont = brk_cont


class OpArrayContext:
    def __init__(self, op_array: OpArray) -> None:
        self.op_array = op_array
        #: The byte offset of each compiled variable.
        self.cvs: dict[bytes, int] = {}
        #: Fetches for writing, which wait until the value to be written is computed.
        self.delayed_oplines: list[Op] = []
        self.unwinds: list[Unwind] = []
        self.current_brk_cont = -1
        self.labels: dict[bytes, Label] = {}
        self.in_finally = 0
        self.fast_call_var: Znode | None = None


class FileContext:
    def __init__(self, filename: ZendString, source: bytes, skipped: int) -> None:
        self.filename = filename
        self.source = source
        #: The length of the shebang line, which the parser does not see.
        self.skipped = skipped
        self.statements: list[Ast | None] = []
        #: The values that the syntax tree holds, released together at the end.
        self.ast_arena: list[Zval] = []
        #: How often each array literal has turned out not to be constant.
        self.failed_folds: dict[Ast, int] = {}
        self.namespace: ZendString | None = None
        self.in_namespace = self.has_bracketed_namespaces = False
        #: Full names by alias, for T_CLASS, T_FUNCTION and T_CONST.
        self.imports: dict[int, dict[bytes, bytes]] = {}
        #: The string in the `use` statement, by the full name of an imported class.
        self.imported_classes: dict[bytes, ZendString] = {}
        self.reset_imports()
        #: For each name that was handed out while not interned: the lasting zvals that hold it.
        self.shared_names: dict[ZendString, list[Zval]] = {}
        self.ticks = 0
        #: Off in a parameter's default value, whose constants keep their names.
        self.substitute_constants = True
        #: The class being declared, as the operand of the oplines that complete it.
        self.implementing_class: Znode | None = None

    def reset_imports(self) -> None:
        self.imports = {T_CLASS: {}, T_FUNCTION: {}, T_CONST: {}}
        self.imported_classes = {}


class Compiling:
    """Whoever begins a file or a function puts the outer ones back afterwards."""

    file: FileContext
    context: OpArrayContext
    #: CG.active_op_array, for code that runs only while there is one.
    op_array: OpArray

    def enter(self, context: OpArrayContext) -> None:
        self.context = context
        self.op_array = CG.active_op_array = context.op_array


compiling = Compiling()
