"""The keys of private and protected properties: `\\0Class\\0name` and `\\0*\\0name`."""

from __future__ import annotations

from zdbg.vm.constants import E_NOTICE
from zdbg.vm.runtime.core.errors import zend_error


def mangle_property_name(class_name: bytes, name: bytes) -> bytes:
    return b"\0%b\0%b" % (class_name, name)


def unmangle_property_name(key: bytes) -> tuple[bytes | None, bytes]:
    """The class (`*` if protected, None if public) and the name. A broken key raises a notice."""
    if not key.startswith(b"\0"):
        return None, key
    if len(key) < 3 or not key[1]:
        zend_error(E_NOTICE, "Illegal member variable name")
        return None, key
    class_name, _, name = key[1:].partition(b"\0")
    if not name:
        zend_error(E_NOTICE, "Corrupt member variable name")
        return None, key
    # The name of an anonymous class has a NUL of its own.
    return class_name, name.split(b"\0", 1)[-1]
