"""The compiler's entry points: from a file or a string to its op array."""

from __future__ import annotations

from collections.abc import Iterator

# The modules that are imported and not used fill the tables in `dispatch`.
from zdbg.vm.compiler.calls import call_sites  # noqa: F401
from zdbg.vm.compiler.core.context import FileContext, OpArrayContext, compiling
from zdbg.vm.compiler.core.diagnostics import compile_error
from zdbg.vm.compiler.core.emit import init_op_array
from zdbg.vm.compiler.core.tree import adopt_tree, zend_ast_destroy
from zdbg.vm.compiler.declarations import (  # noqa: F401
    class_declarations,
    functions,
    members,
    namespaces,
)
from zdbg.vm.compiler.declarations.top_level import zend_compile_top_stmt
from zdbg.vm.compiler.expressions import (  # noqa: F401
    assignments,
    composites,
    constant_fetches,
    constructs,
    operations,
    variables,
)
from zdbg.vm.compiler.second_pass import pass_two
from zdbg.vm.compiler.statements import (  # noqa: F401
    bindings,
    branches,
    directives,
    jumps,
    loops,
    returns,
    try_blocks,
)
from zdbg.vm.compiler.statements.returns import zend_emit_final_return
from zdbg.vm.constants import IS_STRING, ZEND_EVAL_CODE, ZEND_USER_FUNCTION
from zdbg.vm.globals import CG, EG
from zdbg.vm.hooks import hooks
from zdbg.vm.macro import build
from zdbg.vm.runtime.core.errors import error_notes, zend_error, zend_throw_exception
from zdbg.vm.runtime.execution.includes import FileHandle, open_script
from zdbg.vm.runtime.request.kept import keepers
from zdbg.vm.structures.function import OpArray
from zdbg.vm.syntax.errors import PhpSyntaxError
from zdbg.vm.syntax.lexer import Lexer
from zdbg.vm.syntax.nodes import Ast
from zdbg.vm.syntax.parser import parse
from zdbg.vm.syntax.spelling import Token
from zdbg.vm.values.string import ZendString, zend_string_copy, zend_string_init
from zdbg.vm.values.zval import new_zval

_PER_FILE_GLOBALS = (
    "in_compilation",
    "compiled_filename",
    "zend_lineno",
    "ast",
    "active_op_array",
    "active_class_entry",
)

keepers["CG(filenames_table)"] = lambda: [
    new_zval(IS_STRING, name) for name in [*CG.filenames_table.values()] * 2
]


def compile_filename(path: bytes, type: int) -> OpArray | None:
    """Compiles a file for `include` or `require`."""
    return compile_file(FileHandle(path), type)


def compile_file(file_handle: FileHandle, type: int) -> OpArray | None:
    """Reads and compiles a file. None if either step fails."""
    opened = file_handle.script or open_script(file_handle.filename, type)
    if opened is None:
        return None
    opened_path, source = opened
    op_array = compile_source(source, opened_path, file_handle.script is not None)
    if op_array is not None and opened_path not in EG.included_files:
        EG.included_files[opened_path] = zend_string_copy(op_array.filename)
    return op_array


def compile_source(source: bytes, filename: bytes, primary: bool = False) -> OpArray | None:
    """Compiles the text of a file. The script that PHP was started with may have a shebang."""
    skipped = _shebang_length(source) if primary else 0
    return zend_compile(
        FileContext(compiled_filename(filename), source, skipped), ZEND_USER_FUNCTION
    )


def compile_string(source: ZendString, filename: bytes) -> OpArray | None:
    """Compiles code for `eval`."""
    if not source.val:
        return None
    return zend_compile(FileContext(compiled_filename(filename), source.val, 0), ZEND_EVAL_CODE)


def _shebang_length(source: bytes) -> int:
    return len(source.splitlines(keepends=True)[0]) if source.startswith(b"#!") else 0


def compiled_filename(name: bytes) -> ZendString:
    """Borrowed from a table that holds it twice: as a key and as a value."""
    if name not in CG.filenames_table:
        CG.filenames_table[name] = zend_string_copy(zend_string_init(name))
        CG.filenames_table[name].hashed = True
    return CG.filenames_table[name]


def zend_compile(file: FileContext, type: int) -> OpArray | None:
    """Parses and compiles. An error handler may call this in the middle of another file."""
    hooks.source_read(file.filename.val, file.source)
    outer_globals = {name: getattr(CG, name) for name in _PER_FILE_GLOBALS}
    outer = vars(compiling).copy()
    CG.in_compilation, CG.compiled_filename, CG.active_class_entry = True, file.filename, None
    compiling.file = file
    try:
        parsed = zendparse(file, type)
        return parsed and _compile_tree(*parsed, type)
    except RecursionError:
        compile_error("Code is nested too deeply to compile")
    finally:
        _restore(CG, outer_globals)
        _restore(compiling, outer)


def _restore(owner: object, fields: dict[str, object]) -> None:
    for name, value in fields.items():
        setattr(owner, name, value)


def zendparse(file: FileContext, type: int) -> tuple[Ast, int] | None:
    """Gives the syntax tree and the last line's number, or throws a ParseError."""
    try:
        return parse(
            file.source[file.skipped :],
            in_code=type == ZEND_EVAL_CODE,
            start_line=2 if file.skipped else 1,
            short_tags=CG.short_tags,
            warn=_warn,
            after_error=CG.parse_error,
            read=_scan_exactly if build.exact else Lexer.tokens,
        )
    except PhpSyntaxError as error:
        CG.zend_lineno = error.lineno
        CG.parse_error |= error.message.startswith("syntax error")
        if error.note:
            error_notes[error.message] = error.note
        if error.fatal:
            compile_error(error.message)
        zend_throw_exception("ParseError", error.message)
        return None


def _scan_exactly(lexer: Lexer) -> Iterator[Token]:
    from zdbg.vm.compiler.scanning import scan_exactly  # only a debugger needs it

    return scan_exactly(lexer)


def _warn(level: int, message: str, lineno: int) -> None:
    CG.zend_lineno = lineno
    zend_error(level, message)


def _compile_tree(ast: Ast, last_line: int, type: int) -> OpArray:
    file = compiling.file
    CG.ast, CG.zend_lineno, file.statements = ast, last_line, ast.child
    adopt_tree(ast)
    op_array = OpArray(file.filename)
    init_op_array(op_array, type)
    compiling.enter(OpArrayContext(op_array))
    zend_compile_top_stmt(ast)
    zend_emit_final_return(None if type == ZEND_EVAL_CODE else 1)
    op_array.line_start, op_array.line_end = 1, CG.zend_lineno
    pass_two(op_array)
    zend_ast_destroy(ast)
    return op_array
