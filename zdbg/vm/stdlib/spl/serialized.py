"""The parts that the serialized forms of SPL's containers share."""

from __future__ import annotations

from zdbg.vm.constants import IS_ARRAY, ZEND_ACC_STATIC
from zdbg.vm.runtime.objects.properties import properties_of
from zdbg.vm.stdlib.builtin import Refusal
from zdbg.vm.stdlib.serialization.reader import Reader
from zdbg.vm.stdlib.serialization.writer import Writer
from zdbg.vm.stdlib.spl.containers import thrown
from zdbg.vm.values.native import array_set
from zdbg.vm.values.object import ZendObject
from zdbg.vm.values.zval import Zval, new_zval


def write_members(writer: Writer, obj: ZendObject) -> bytes:
    """Ends the text with the object's properties."""
    writer.out += b"m:"
    writer.value(new_zval(IS_ARRAY, properties_of(obj)))
    return bytes(writer.out)


def malformed(reader: Reader) -> Refusal:
    message = f"Error at offset {reader.position} of {len(reader.data)} bytes"
    return thrown("UnexpectedValueException", message)


def read_value(reader: Reader, before: bytes = b"", *types: int) -> Zval:
    """The value that follows the text `before`. If types are given, it must have one of them."""
    value = reader.read() if reader.skip(before) else None
    if value is None or (types and value.type not in types):
        raise malformed(reader)
    return value


def read_members(reader: Reader, obj: ZendObject) -> None:
    properties = properties_of(obj)
    for key, cell in read_value(reader, b";m:", IS_ARRAY).value.items():
        info = None if isinstance(key, int) else obj.ce.properties_info.get(key.val)
        array_set(properties, info.name if info and not info.flags & ZEND_ACC_STATIC else key, cell)
