"""The helpers of php-src's .gdbinit."""

from __future__ import annotations

from collections.abc import Callable

from zdbg.cview.dumps import Dump, plain, pointer_to
from zdbg.cview.formatting.notes import INTERNED
from zdbg.cview.syntax.tokens import to_text
from zdbg.cview.value import Value
from zdbg.debugger.commands.registry import NO_STACK, command
from zdbg.debugger.session import Session
from zdbg.errors import DebuggerError


def _dump(session: Session) -> Dump:
    return Dump(
        session.target.c, session.console.out, session.console.note, session.value_history.options
    )


def _pointer(session: Session, argument: str, type_name: str) -> Value:
    if not argument:
        raise DebuggerError(f"Argument required (a pointer to a {type_name}).")
    return pointer_to(session.evaluate(argument), type_name).copy()


def _table(session: Session, argument: str, show: Callable[[Dump, Value], None]) -> None:
    value, dump = session.evaluate(argument or "$"), _dump(session)
    if value.is_zval or (value.type.kind == "pointer" and value.type.target.tag == "_zval_struct"):
        z = plain(pointer_to(value, "zval"))
        if z.zval_type() != "IS_ARRAY":
            held = z.target.meanings.describe(z.dereference().zval_bytes())
            raise DebuggerError(f"The zval is not an array: it is {held}.")
        value = z["value.arr"]
    dump.table(pointer_to(value, "HashTable").copy(), lambda z: show(dump, z))


def _frame(session: Session, argument: str = "") -> Value:
    stop = session.scope.stop
    frame = session.evaluate(argument) if argument else stop.php_frame() if stop else None
    if frame is None or not frame.integer():
        raise DebuggerError("No PHP code is running.")
    return pointer_to(frame, "zend_execute_data")


@command("printzv", usage="printzv ZVAL", complete="expression", repeats=True)
def printzv(session: Session, argument: str) -> None:
    """Print a zval's address, count, type and value, with an array's or an object's elements."""
    z = _pointer(session, argument, "zval")
    _dump(session).zval(z)
    meanings, type = z.target.meanings, z.zval_type()
    if type in ("IS_STRING", "IS_CONSTANT"):
        if (string := meanings.string_at(z["value.str"].integer())) and string.interned:
            session.console.note(INTERNED)
    elif type == "IS_OBJECT" and not z["value.obj.properties"].integer():
        if z["value.obj.ce.default_properties_count"].integer():
            text = to_text(meanings.text(z.dereference().zval_bytes()))
            session.console.note(f"declared properties need no table: {text}")


@command("print_ht", usage="print_ht HASHTABLE", complete="expression", repeats=True)
def print_ht(session: Session, argument: str) -> None:
    """Print the buckets of a table of zvals. A zval that holds an array will do."""
    _table(session, argument, Dump.element)


@command("print_htptr", usage="print_htptr HASHTABLE", complete="expression", repeats=True)
def print_htptr(session: Session, argument: str) -> None:
    """Print the keys of a table, each with the address of its bucket."""
    _table(session, argument, Dump.address)


@command("print_htstr", usage="print_htstr HASHTABLE", complete="expression", repeats=True)
def print_htstr(session: Session, argument: str) -> None:
    """Print a table of strings."""
    _table(session, argument, Dump.c_string)


@command("print_ft", usage="print_ft HASHTABLE", complete="expression", repeats=True)
def print_ft(session: Session, argument: str) -> None:
    """Print a table of functions, such as `&ce->function_table`."""
    _table(session, argument, Dump.function)


@command("print_const_table", usage="print_const_table HASHTABLE", complete="expression")
def print_const_table(session: Session, argument: str) -> None:
    """Print a table of constants: `EG(zend_constants)` or `&ce->constants_table`."""
    _table(session, argument, Dump.constant)


@command(
    "print_cvs", usage="print_cvs [FRAME]", complete="expression", needs=NO_STACK, repeats=True
)
def print_cvs(session: Session, argument: str) -> None:
    """Print the compiled variables of the selected PHP frame, or of a `zend_execute_data *`."""
    _dump(session).variables(_frame(session, argument))


@command("print_inh", usage="print_inh CLASS_ENTRY", complete="expression", repeats=True)
def print_inh(session: Session, argument: str) -> None:
    """Print a class with its parents and the interfaces of each."""
    _dump(session).inheritance(_pointer(session, argument, "zend_class_entry"))


@command("print_pi", usage="print_pi PROPERTY_INFO", complete="expression", repeats=True)
def print_pi(session: Session, argument: str) -> None:
    """Print a declared property: its offset, class, flags, mangled name and default value."""
    _dump(session).property_info(_pointer(session, argument, "zend_property_info"))


@command(
    "printzn", usage="printzn &OPLINE->OPERAND", complete="expression", needs=NO_STACK, repeats=True
)
def printzn(session: Session, argument: str) -> None:
    """Print the kind and the value of one operand, such as `&opline->op1`."""
    _dump(session).operand(_pointer(session, argument, "znode_op"), _frame(session))


@command("printzops", needs=NO_STACK, repeats=True)
def printzops(session: Session, argument: str) -> None:
    """Print the kinds and the values of the current opline's operands."""
    _dump(session).operands(_frame(session))


@command("zbacktrace", needs=NO_STACK, repeats=True)
def zbacktrace(session: Session, argument: str) -> None:
    """Print PHP's call stack, with each frame's address and arguments."""
    dump_bt(session, "executor_globals.current_execute_data")


@command("dump_bt", usage="dump_bt FRAME", complete="expression", repeats=True)
def dump_bt(session: Session, argument: str) -> None:
    """Print PHP's call stack from a `zend_execute_data *` on."""
    _dump(session).backtrace(_pointer(session, argument, "zend_execute_data"))


@command("lookup_root", usage="lookup_root POINTER", complete="expression", repeats=True)
def lookup_root(session: Session, argument: str) -> None:
    """Find an array or an object in the cycle collector's root buffer."""
    address = _pointer(session, argument, "zend_refcounted").integer()
    session.console.out(f"looking ref {address:#x} in roots\n")
    root = session.target.c.executor.root_of(address)
    session.console.out(f"found root {root:#x}\n" if root else "not found\n")
