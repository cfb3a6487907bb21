"""The text of php-src's gdb helpers, read through the same types as `print` uses."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from zdbg.cview.datatypes.ctype import CHAR, INT, named
from zdbg.cview.expressions.operators import cast
from zdbg.cview.formatting.flags import OPERAND_KINDS, PROPERTY_FLAGS, flags_text
from zdbg.cview.history import Options
from zdbg.cview.syntax.tokens import to_text
from zdbg.cview.value import NOT_MODELLED, Value, number
from zdbg.errors import DebuggerError
from zdbg.targets.builtin.memory.access import read_c_string, thing_at
from zdbg.targets.builtin.models.functions import property_offset
from zdbg.targets.builtin.symbols.functions import code_address
from zdbg.vm import constants as c
from zdbg.vm.structures.opline import Op

#: The most buckets or frames in one dump, unless `set print elements` allows more.
_MOST_LINES = 2000
_LONGEST_TEXT = 1 << 16
_LONGEST_ARGUMENT = 256
_DEEPEST = 20
_WORDS = {
    c.IS_UNDEF: "UNDEF",
    c.IS_NULL: "NULL",
    c.IS_FALSE: "bool: false",
    c.IS_TRUE: "bool: true",
}
_ARGUMENT_WORDS = {
    c.IS_UNDEF: "",
    c.IS_NULL: "NULL",
    c.IS_FALSE: "false",
    c.IS_TRUE: "true",
    c.IS_REFERENCE: "reference",
}
_OPERANDS = ("op1", "op2", "result")


def pointer_to(value: Value, type_name: str) -> Value:
    """A struct stands for its address, so that `printzv $a` works."""
    return cast(named(f"{type_name} *"), value.pointer() if value.type.has_members else value)


def _at(pointer: Value) -> str:
    return f"[{pointer.integer():#x}]"


class Dump:
    """Writes as it goes, so that what comes before an unreadable address is still shown."""

    def __init__(
        self, write: Callable[[str], None], note: Callable[[str], None], options: Options
    ) -> None:
        self.write = write
        self.note = note
        self.most_lines = max(options.elements, _MOST_LINES)
        self.longest_text = min(max(options.elements, _LONGEST_TEXT), 1 << 26)

    def text(self, string: Value) -> str:
        data, complete = read_c_string(string["val"].integer(), self.longest_text)
        return to_text(data) + "..." * (not complete)

    def _capped(self, count: int, what: str) -> Iterator[int]:
        yield from range(min(count, self.most_lines))
        if count > self.most_lines:
            self.note(f"{count - self.most_lines} more {what}: `set print elements` allows more")

    def zval(self, z: Value, expand: bool = True, depth: int = 0) -> None:
        self.write(f"{_at(z)} ")
        type = z["u1.v.type"].integer()
        if type > c.IS_DOUBLE and type != c.IS_INDIRECT:
            self.write(f"(refcount={INT.wrap(z['value.counted.gc.refcount'].integer())}) ")
        if type in (c.IS_REFERENCE, c.IS_INDIRECT) and depth < _DEEPEST:
            self.write("reference: " if type == c.IS_REFERENCE else "indirect: ")
            self.zval(
                z["value.ref.val"].pointer() if type == c.IS_REFERENCE else z["value.zv"],
                expand,
                depth + 1,
            )
        elif type == c.IS_ARRAY:
            self.write("array: ")
            if expand:
                self._inner_table(z["value.arr"])
        elif type == c.IS_OBJECT:
            self._object(z["value.obj"], expand)
        else:
            self.write(self._leaf(z, type))
        self.write("\n")

    def _leaf(self, z: Value, type: int) -> str:
        if type == c.IS_LONG:
            return f"long: {z['value.lval'].integer()}"
        if type == c.IS_DOUBLE:
            return f"double: {z['value.dval'].number():f}"
        if type in (c.IS_STRING, c.IS_CONSTANT):
            return f"{'string' if type == c.IS_STRING else 'const'}: {self.text(z['value.str'])}"
        if type == c.IS_RESOURCE:
            return f"resource: #{z['value.res.handle'].integer()}"
        if type == c.IS_PTR:
            return f"pointer: {z['value.ptr'].integer():#x}"
        return (
            "const_ast" if type == c.IS_CONSTANT_AST else _WORDS.get(type, f"unknown type {type}")
        )

    def _object(self, obj: Value, expand: bool) -> None:
        self.write(f"object({self.text(obj['ce.name'])}) #{obj['handle'].integer()}")
        if not expand or obj["handlers.get_properties"].integer() != code_address(
            "zend_std_get_properties"
        ):
            return
        if obj["properties"].integer():
            self._inner_table(obj["properties"])
        else:
            self.write('"no properties found"')

    def _inner_table(self, ht: Value) -> None:
        self.table(ht, self.element, "    ")
        self.write("  ")

    def table(self, ht: Value, show: Callable[[Value], None], indent: str = "") -> None:
        form = "Packed" if ht["u.v.flags"].integer() & c.HASH_FLAG_PACKED else "Hash"
        self.write(f"{indent}{form}({ht['nNumOfElements'].integer()}){_at(ht)}: {{\n")
        buckets = ht["arData"].copy()
        for position in self._capped(ht["nNumUsed"].integer(), "buckets"):
            bucket = buckets.plus(position)
            if bucket["val.u1.v.type"].integer():
                key = (
                    self.text(bucket["key"])
                    if bucket["key"].integer()
                    else INT.wrap(bucket["h"].integer())
                )
                self.write(f"{indent}  [{position}] {key} => ")
                show(bucket["val"].pointer())
        self.write("}\n")

    # What a table's bucket holds

    def element(self, z: Value) -> None:
        self.zval(z, expand=False)

    def address(self, z: Value) -> None:
        self.write(f"{z.integer():#x}\n")

    def c_string(self, z: Value) -> None:
        """The tables that zdbg has hold zend_strings where an extension's would hold `char *`."""
        is_string = z["u1.v.type"].integer() == c.IS_STRING
        text = (
            self.text(z["value.str"])
            if is_string
            else to_text(z["value.ptr"].c_string(self.longest_text))
        )
        self.write(f"{text}\n")

    def function(self, z: Value) -> None:
        self.write(f'"{self.text(z["value.func.common.function_name"])}"\n')

    def constant(self, z: Value) -> None:
        is_cell = z["u1.v.type"].integer() != c.IS_PTR
        held = z if is_cell else pointer_to(z["value.ptr"], "zend_constant")["value"].pointer()
        if held.dereference().copy().unknown:
            self.write(f"<{NOT_MODELLED}>\n")
        else:
            self.element(held)

    # Frames

    def backtrace(self, frame: Value) -> None:
        for _ in range(self.most_lines):
            if not frame.integer():
                return
            self.write(f"{_at(frame)} {self._call(frame) if frame['func'].integer() else '??? '}\n")
            frame = frame["prev_execute_data"].copy()
        self.note(f"the first {self.most_lines} frames: `set print elements` allows more")

    def _call(self, frame: Value) -> str:
        function, this = frame["func.common"], frame["This.value.obj"]
        ce = function["scope"] if function["scope"].integer() or not this.integer() else this["ce"]
        owner = self.text(ce["name"]) + ("->" if this.integer() else "::") if ce.integer() else ""
        name = function["function_name"]
        first = pointer_to(frame, "zval").plus(c.ZEND_CALL_FRAME_SLOT)
        count = min(frame["This.u2.num_args"].integer(), self.most_lines)
        arguments = ", ".join(_argument(first.plus(n)) for n in range(count))
        call = f"{owner}{self.text(name)}({arguments})" if name.integer() else f"{owner}(main)"
        if function["type"].integer() == c.ZEND_INTERNAL_FUNCTION:
            return f"{call} [internal function]"
        file = self.text(frame["func.op_array.filename"])
        return f"{call} {file}:{frame['opline.lineno'].integer()} "

    def variables(self, frame: Value) -> None:
        while frame["func.type"].integer() == c.ZEND_INTERNAL_FUNCTION:
            frame = frame["prev_execute_data"]
        count = frame["func.op_array.last_var"].integer()
        self.write(f"Compiled variables count: {count}\n\n")
        for slot in self._capped(count, "variables"):
            self.write(f"[{slot}] '{self.text(frame['func.op_array.vars'].element(slot))}'\n")
            self.zval(pointer_to(frame, "zval").plus(c.ZEND_CALL_FRAME_SLOT + slot))
            self.write("\n")

    def operand(self, node: Value, frame: Value) -> None:
        """A znode_op does not know its kind, which lies beside it in the opline."""
        for name in _OPERANDS:
            start = node.integer() - named("zend_op").members[name][0]
            if thing_at(start, Op):
                self._operand(number(named("zend_op *"), start), name, frame)
                return
        raise DebuggerError("That is not the address of an opline's op1, op2 or result.")

    def operands(self, frame: Value) -> None:
        for name in _OPERANDS:
            self.write(f"{name} => ")
            self._operand(frame["opline"], name, frame)

    def _operand(self, op: Value, name: str, frame: Value) -> None:
        kind, offset = op[f"{name}_type"].integer(), op[f"{name}.var"].integer()
        self.write(f"{_at(op[name].pointer())} {flags_text(kind, OPERAND_KINDS)}")
        if kind & (c.IS_UNUSED | c.EXT_TYPE_UNUSED) or (name == "result" and kind != c.IS_CV):
            self.write("\n")  # until the opline has run, its result's slot is stale
            return
        self.write(": ")
        base = frame["literals"] if kind == c.IS_CONST else frame
        self.zval(number(named("zval *"), base.integer() + offset))

    # Classes

    def inheritance(self, ce: Value) -> None:
        depth = 0
        while ce.integer():
            heading, ce = self._heading(ce)
            self.write(f"{' ' * depth}{heading} {{\n")
            depth += 1
        self.write("".join(f"{' ' * level}}}\n" for level in reversed(range(depth))))

    def _heading(self, ce: Value) -> tuple[str, Value]:
        """A class's declaration, and what it extends."""
        flags, name, parent = ce["ce_flags"].integer(), self.text(ce["name"]), ce["parent"]
        interfaces = [ce["interfaces"].element(n) for n in range(ce["num_interfaces"].integer())]
        names = ", ".join(self.text(interface["name"]) for interface in interfaces)
        if flags & c.ZEND_ACC_INTERFACE:
            return f"interface {name}" + f" extends {names}" * bool(names), [*interfaces, parent][0]
        is_abstract = flags & (
            c.ZEND_ACC_IMPLICIT_ABSTRACT_CLASS | c.ZEND_ACC_EXPLICIT_ABSTRACT_CLASS
        )
        kind = "trait" if flags & c.ZEND_ACC_TRAIT else "abstract class" if is_abstract else "class"
        extends = f" extends {self.text(parent['name'])}" if parent.integer() else ""
        return f"{kind} {name}{extends}" + f" implements {names}" * bool(names), parent

    def property_info(self, info: Value) -> None:
        offset, flags, ce = info["offset"].integer(), info["flags"].integer(), info["ce"]
        self.write(
            f"{_at(info)} {{\n    offset = {offset:#x}\n"
            f"    ce = {_at(ce)} {self.text(ce['name'])}\n"
            f"    flags = {flags:#x} ({flags_text(flags, PROPERTY_FLAGS)})\n"
            f"    name  = {_escaped(info['name'])}\n    default value: "
        )
        if flags & c.ZEND_ACC_STATIC:
            self.element(ce["default_static_members_table"].plus(offset))
        else:
            self.element(ce["default_properties_table"].plus((offset - property_offset(0)) // 16))
        self.write("}\n")


def _argument(z: Value) -> str:
    type = z["u1.v.type"].integer()
    if type == c.IS_LONG:
        return str(z["value.lval"].integer())
    if type == c.IS_DOUBLE:
        return f"{z['value.dval'].number():f}"
    if type == c.IS_STRING:
        return _escaped(z["value.str"])
    if type == c.IS_ARRAY:
        return f"array({z['value.arr.nNumOfElements'].integer()}){_at(z)}"
    if type == c.IS_RESOURCE:
        return f"resource(#{z['value.res.handle'].integer()})"
    return (
        f"object{_at(z)}"
        if type == c.IS_OBJECT
        else _ARGUMENT_WORDS.get(type, f"unknown type {type}")
    )


def _escaped(string: Value) -> str:
    """Even a space is written in octal."""
    length = string["len"].integer()
    data = Value(CHAR.array(min(length, _LONGEST_ARGUMENT)), address=string["val"].integer()).data
    text = "".join(chr(byte) if 32 < byte < 127 else f"\\{byte:o}" for byte in data)
    return f'"{text}{"..." * (length > _LONGEST_ARGUMENT)}"'
