"""The text of php-src's gdb helpers, read through the same types as `print` uses."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from zdbg.cview.datatypes.ctype import CHAR, INT, LONG
from zdbg.cview.expressions.operators import cast
from zdbg.cview.formatting.flags import flags_text
from zdbg.cview.options import PrintOptions
from zdbg.cview.syntax.tokens import to_text
from zdbg.cview.target import CTarget
from zdbg.cview.value import NOT_MODELLED, Value, number
from zdbg.errors import DebuggerError

#: The most buckets or frames in one dump, unless `set print elements` allows more.
_MOST_LINES = 2000
_LONGEST_TEXT = 1 << 16
_LONGEST_ARGUMENT = 256
_DEEPEST = 20
_WORDS = {
    "IS_UNDEF": "UNDEF",
    "IS_NULL": "NULL",
    "IS_FALSE": "bool: false",
    "IS_TRUE": "bool: true",
}
_ARGUMENT_WORDS = {
    "IS_UNDEF": "",
    "IS_NULL": "NULL",
    "IS_FALSE": "false",
    "IS_TRUE": "true",
    "IS_REFERENCE": "reference",
}
_OPERANDS = ("op1", "op2", "result")


def pointer_to(value: Value, type_name: str) -> Value:
    """A struct stands for its address, so that `printzv $a` works."""
    type = value.target.facts.types.named(f"{type_name} *")
    return cast(value.target, type, value.pointer() if value.type.has_members else value)


def plain(z: Value) -> Value:
    """A pointer to the zval that holds the value, behind IS_INDIRECT and a reference."""
    if z.zval_type() == "IS_INDIRECT":
        z = z["value.zv"]
    return z["value.ref.val"].pointer() if z.zval_type() == "IS_REFERENCE" else z


def _at(pointer: Value) -> str:
    return f"[{pointer.integer():#x}]"


class Dump:
    """Writes as it goes, so that what comes before an unreadable address is still shown."""

    def __init__(
        self,
        target: CTarget,
        write: Callable[[str], None],
        note: Callable[[str], None],
        options: PrintOptions,
    ) -> None:
        self.target, self.facts = target, target.facts
        self.write = write
        self.note = note
        self.most_lines = max(options.elements, _MOST_LINES)
        self.longest_text = min(max(options.elements, _LONGEST_TEXT), 1 << 26)

    def text(self, string: Value) -> str:
        data, complete = string.target.memory.read_c_string(
            string["val"].integer(), self.longest_text
        )
        return to_text(data) + "..." * (not complete)

    def _bits(self, *names: str) -> int:
        """Those of these flags that the version has."""
        return sum({self.facts.constants.get(name, 0) for name in names})

    def _flags(self, bits: int, group: str) -> str:
        return flags_text(bits, self.facts.glossary.groups[group])

    def _capped(self, count: int, what: str) -> Iterator[int]:
        yield from range(min(count, self.most_lines))
        if count > self.most_lines:
            self.note(f"{count - self.most_lines} more {what}: `set print elements` allows more")

    def zval(self, z: Value, expand: bool = True, depth: int = 0) -> None:
        self.write(f"{_at(z)} ")
        type = z.zval_type()
        if type not in (*_WORDS, "IS_LONG", "IS_DOUBLE", "IS_INDIRECT"):
            self.write(f"(refcount={INT.wrap(z['value.counted.gc.refcount'].integer())}) ")
        if type in ("IS_REFERENCE", "IS_INDIRECT") and depth < _DEEPEST:
            self.write("reference: " if type == "IS_REFERENCE" else "indirect: ")
            self.zval(
                z["value.ref.val"].pointer() if type == "IS_REFERENCE" else z["value.zv"],
                expand,
                depth + 1,
            )
        elif type == "IS_ARRAY":
            self.write("array: ")
            if expand:
                self._inner_table(z["value.arr"])
        elif type == "IS_OBJECT":
            self._object(z["value.obj"], expand)
        else:
            self.write(self._leaf(z, type))
        self.write("\n")

    def _leaf(self, z: Value, type: str) -> str:
        if type == "IS_LONG":
            return f"long: {z['value.lval'].integer()}"
        if type == "IS_DOUBLE":
            return f"double: {z['value.dval'].number():f}"
        if type in ("IS_STRING", "IS_CONSTANT"):
            return f"{'string' if type == 'IS_STRING' else 'const'}: {self.text(z['value.str'])}"
        if type == "IS_RESOURCE":
            return f"resource: #{z['value.res.handle'].integer()}"
        if type == "IS_PTR":
            return f"pointer: {z['value.ptr'].integer():#x}"
        return "const_ast" if type == "IS_CONSTANT_AST" else _WORDS.get(type, _unknown(z))

    def _object(self, obj: Value, expand: bool) -> None:
        self.write(f"object({self.text(obj['ce.name'])}) #{obj['handle'].integer()}")
        standard = self.target.symbols.find("zend_std_get_properties")
        if not (
            expand and standard and obj["handlers.get_properties"].integer() == standard.address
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
        packed = ht["u.flags"].integer() & self._bits("HASH_FLAG_PACKED")
        form = "Packed" if packed else "Hash"
        self.write(f"{indent}{form}({ht['nNumOfElements'].integer()}){_at(ht)}: {{\n")
        only_zvals = packed and "arPacked" in ht.type.target.members
        entries = ht["arPacked" if only_zvals else "arData"].copy()
        for position in self._capped(ht["nNumUsed"].integer(), "buckets"):
            entry = entries.plus(position)
            z = entry if only_zvals else entry["val"].pointer()
            if z["u1.v.type"].integer():
                key = position if only_zvals else self._key(entry)
                self.write(f"{indent}  [{position}] {key} => ")
                show(z)
        self.write("}\n")

    def _key(self, bucket: Value) -> str | int:
        key = bucket["key"]
        return self.text(key) if key.integer() else LONG.wrap(bucket["h"].integer())

    # What a table's bucket holds

    def element(self, z: Value) -> None:
        self.zval(z, expand=False)

    def address(self, z: Value) -> None:
        self.write(f"{z.integer():#x}\n")

    def c_string(self, z: Value) -> None:
        """The tables that zdbg has hold zend_strings where an extension's would hold `char *`."""
        is_string = z.zval_type() == "IS_STRING"
        text = (
            self.text(z["value.str"])
            if is_string
            else to_text(z["value.ptr"].c_string(self.longest_text))
        )
        self.write(f"{text}\n")

    def function(self, z: Value) -> None:
        self.write(f'"{self.text(z["value.func.common.function_name"])}"\n')

    def constant(self, z: Value) -> None:
        is_cell = z.zval_type() != "IS_PTR"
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

    def _opline(self, frame: Value) -> Value:
        return number(
            self.target, frame["opline"].type, self.target.executor.opline(frame.integer())
        )

    def _call(self, frame: Value) -> str:
        function, this = frame["func.common"], frame["This.value.obj"]
        has_scope = function["scope"].integer()
        has_this = this.integer() and frame["This"].zval_type() == "IS_OBJECT"
        ce = function["scope"] if has_scope or not has_this else this["ce"]
        owner = self.text(ce["name"]) + ("->" if has_this else "::") if ce.integer() else ""
        name = function["function_name"]
        count = min(frame["This.u2.num_args"].integer(), self.most_lines)
        arguments = ", ".join(_argument(_slot(frame, n)) for n in range(count))
        call = f"{owner}{self.text(name)}({arguments})" if name.integer() else f"{owner}(main)"
        if function["type"].integer() == self.facts.constants["ZEND_INTERNAL_FUNCTION"]:
            return f"{call} [internal function]"
        file = self.text(frame["func.op_array.filename"])
        return f"{call} {file}:{self._opline(frame)['lineno'].integer()} "

    def variables(self, frame: Value) -> None:
        while frame["func.type"].integer() == self.facts.constants["ZEND_INTERNAL_FUNCTION"]:
            frame = frame["prev_execute_data"]
        count = frame["func.op_array.last_var"].integer()
        self.write(f"Compiled variables count: {count}\n\n")
        for slot in self._capped(count, "variables"):
            self.write(f"[{slot}] '{self.text(frame['func.op_array.vars'].element(slot))}'\n")
            self.zval(_slot(frame, slot))
            self.write("\n")

    def operand(self, node: Value, frame: Value) -> None:
        """A znode_op does not know its kind, which lies beside it in the opline."""
        op = self.facts.types.named("zend_op")
        first, count = (frame[f"func.op_array.{name}"].integer() for name in ("opcodes", "last"))
        oplines = range(first, first + count * op.size, op.size)
        for name in _OPERANDS:
            start = node.integer() - op.members[name].offset
            if start in oplines or start == self._opline(frame).integer():
                self._operand(number(self.target, op.pointer, start), name, frame)
                return
        raise DebuggerError("That is not the address of an opline's op1, op2 or result.")

    def operands(self, frame: Value) -> None:
        for name in _OPERANDS:
            self.write(f"{name} => ")
            self._operand(self._opline(frame), name, frame)

    def _operand(self, op: Value, name: str, frame: Value) -> None:
        kind, offset = op[f"{name}_type"].integer(), op[f"{name}.var"].integer()
        self.write(f"{_at(op[name].pointer())} {self._flags(kind, 'operand')}")
        is_unused = not kind or kind & self._bits("IS_UNUSED", "EXT_TYPE_UNUSED")
        if is_unused or (name == "result" and kind != self._bits("IS_CV")):
            self.write("\n")  # until the opline has run, its result's slot is stale
            return
        self.write(": ")
        if kind != self._bits("IS_CONST"):
            address = frame.integer() + offset
        elif "literals" in frame.type.target.members:
            address = frame["literals"].integer() + offset
        else:
            address = op.integer() + INT.wrap(offset)
        self.zval(number(self.target, self.facts.types.named("zval *"), address))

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
        if flags & self._bits("ZEND_ACC_INTERFACE"):
            return f"interface {name}" + f" extends {names}" * bool(names), [*interfaces, parent][0]
        is_abstract = flags & self._bits(
            "ZEND_ACC_IMPLICIT_ABSTRACT_CLASS", "ZEND_ACC_EXPLICIT_ABSTRACT_CLASS"
        )
        kinds = {
            "trait": flags & self._bits("ZEND_ACC_TRAIT"),
            "enum": flags & self._bits("ZEND_ACC_ENUM"),
            "abstract class": is_abstract,
        }
        kind = next((word for word, holds in kinds.items() if holds), "class")
        extends = f" extends {self.text(parent['name'])}" if parent.integer() else ""
        return f"{kind} {name}{extends}" + f" implements {names}" * bool(names), parent

    def property_info(self, info: Value) -> None:
        offset, flags, ce = info["offset"].integer(), info["flags"].integer(), info["ce"]
        self.write(
            f"{_at(info)} {{\n    offset = {offset:#x}\n"
            f"    ce = {_at(ce)} {self.text(ce['name'])}\n"
            f"    flags = {flags:#x} ({self._flags(flags, 'property')})\n"
            f"    name  = {_escaped(info['name'])}\n    default value: "
        )
        if flags & self._bits("ZEND_ACC_VIRTUAL"):
            self.write("none: its hooks need no slot\n")
        elif flags & self._bits("ZEND_ACC_STATIC"):
            self.element(ce["default_static_members_table"].plus(offset))
        else:
            table = self.facts.types.named("zend_object").members["properties_table"]
            slot = (offset - table.offset) // table.type.target.size
            self.element(ce["default_properties_table"].plus(slot))
        self.write("}\n")


def _slot(frame: Value, index: int) -> Value:
    first = frame.target.facts.constants["ZEND_CALL_FRAME_SLOT"]
    return pointer_to(frame, "zval").plus(first + index)


def _unknown(z: Value) -> str:
    return f"unknown type {z['u1.v.type'].integer()}"


def _argument(z: Value) -> str:
    type = z.zval_type()
    if type == "IS_LONG":
        return str(z["value.lval"].integer())
    if type == "IS_DOUBLE":
        return f"{z['value.dval'].number():f}"
    if type == "IS_STRING":
        return _escaped(z["value.str"])
    if type == "IS_ARRAY":
        return f"array({z['value.arr.nNumOfElements'].integer()}){_at(z)}"
    if type == "IS_RESOURCE":
        return f"resource(#{z['value.res.handle'].integer()})"
    return f"object{_at(z)}" if type == "IS_OBJECT" else _ARGUMENT_WORDS.get(type, _unknown(z))


def _escaped(string: Value) -> str:
    """Even a space is written in octal."""
    length = string["len"].integer()
    data = Value(
        string.target, CHAR.array(min(length, _LONGEST_ARGUMENT)), address=string["val"].integer()
    ).data
    text = "".join(chr(byte) if 32 < byte < 127 else f"\\{byte:o}" for byte in data)
    return f'"{text}{"..." * (length > _LONGEST_ARGUMENT)}"'
