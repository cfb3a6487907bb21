"""`foreach`. A temporary holds what is walked, and in its `u2` the place that has been reached."""

from __future__ import annotations

from zdbg.vm.constants import (
    BP_VAR_R,
    E_WARNING,
    IS_ARRAY,
    IS_CV,
    IS_INDIRECT,
    IS_OBJECT,
    IS_TMP_VAR,
    IS_UNDEF,
    IS_VAR,
)
from zdbg.vm.globals import EG
from zdbg.vm.handlers.operands import (
    EX_VAR,
    FREE,
    FREE_PTR,
    GET,
    GET_DEREF,
    GET_PTR,
    GOTO,
    JUMP,
    NEXT_OPCODE,
    OP1,
    OP2,
    RESULT,
    THROW,
    opline,
)
from zdbg.vm.macro import macro
from zdbg.vm.runtime.core.errors import zend_error, zend_throw_exception
from zdbg.vm.runtime.core.mangling import unmangle_property_name
from zdbg.vm.runtime.core.unwinding import end_foreach
from zdbg.vm.runtime.objects.properties import zend_check_property_access
from zdbg.vm.runtime.operations.assignment import (
    ZVAL_TAKE,
    bind_reference,
    zend_assign_to_variable,
)
from zdbg.vm.runtime.operations.conversions import hash_of
from zdbg.vm.specialiser.definitions import handler
from zdbg.vm.structures.frame import ExecuteData
from zdbg.vm.structures.object_iterator import ObjectIterator
from zdbg.vm.values.array import ZendArray
from zdbg.vm.values.iterators import ht_iterators, zend_hash_iterator, zend_hash_iterator_add
from zdbg.vm.values.separation import SEPARATE_ARRAY, SEPARATE_ZVAL_NOREF
from zdbg.vm.values.string import ZendString
from zdbg.vm.values.zval import (
    OBJ_RELEASE,
    ZVAL_COPY,
    ZVAL_DEREF,
    ZVAL_LONG,
    ZVAL_MAKE_REF,
    ZVAL_OBJ,
    ZVAL_STR_COPY,
    ZVAL_STRING,
    Zval,
    i_zval_ptr_dtor,
    zval_ptr_dtor_nogc,
)

_ANY = "CONST|TMP|VAR|CV"
_NO_ITERATOR = -1


@handler(_ANY)
def ZEND_FE_RESET_R_HANDLER(execute_data: ExecuteData) -> int:
    """Begins a loop by value. It holds the array, so a write in its body makes a copy."""
    array_ptr = GET_DEREF(OP1)
    result = RESULT()
    if array_ptr.type == IS_ARRAY:
        ZVAL_COPY(result, array_ptr)
        result.u2 = 0
        FREE(OP1)
        return NEXT_OPCODE()
    has_elements = _begin_loop(result, array_ptr, False)
    FREE(OP1)
    if has_elements:
        return NEXT_OPCODE()
    return JUMP(opline.target)


@handler(_ANY)
def ZEND_FE_RESET_RW_HANDLER(execute_data: ExecuteData) -> int:
    """Begins a loop by reference. The variable becomes a reference, so the loop sees changes."""
    if OP1.kind & (IS_VAR | IS_CV):
        array_ref = GET_PTR(OP1, BP_VAR_R)
        if array_ref is None:
            return THROW("Cannot iterate on string offsets by reference")
    else:
        array_ref = Zval()
        ZVAL_TAKE(array_ref, GET(OP1), OP1.kind)
    array_ptr = ZVAL_DEREF(array_ref)
    plain_object = array_ptr.type == IS_OBJECT and array_ptr.value.ce.get_iterator is None
    if array_ptr.type == IS_ARRAY or (plain_object and OP1.kind != IS_TMP_VAR):
        ZVAL_MAKE_REF(array_ref)
        SEPARATE_ZVAL_NOREF(array_ref.value.val)
    has_elements = _begin_loop(RESULT(), array_ref, True)
    if OP1.kind & (IS_VAR | IS_CV):
        FREE_PTR(OP1)
    else:
        zval_ptr_dtor_nogc(array_ref)
    if has_elements:
        return NEXT_OPCODE()
    return JUMP(opline.target)


def _begin_loop(result: Zval, subject: Zval, by_ref: bool) -> bool:
    """Sets up the loop's temporary for anything but an array by value. False: skip the loop."""
    value = ZVAL_DEREF(subject)
    result.type, result.u2 = IS_UNDEF, _NO_ITERATOR
    if value.type not in (IS_ARRAY, IS_OBJECT):
        zend_error(E_WARNING, "Invalid argument supplied for foreach()")
        return False
    if value.type == IS_OBJECT and value.value.ce.get_iterator is not None:
        return _begin_iterator(result, value, by_ref)
    ZVAL_COPY(result, subject)
    ht = hash_of(value)
    position = _visible_from(value, ht, 0)
    if position < len(ht.data):
        result.u2 = zend_hash_iterator_add(ht, position)
    return position < len(ht.data)


def _begin_iterator(result: Zval, subject: Zval, by_ref: bool) -> bool:
    iterator = start_iterator(subject, by_ref, "Exception")
    if iterator is None:
        return False
    valid = iterator.valid()
    if EG.exception is not None:
        OBJ_RELEASE(iterator)
        return False
    iterator.index = -1
    ZVAL_OBJ(result, iterator)
    return valid


def start_iterator(subject: Zval, by_ref: bool, error_class: str) -> ObjectIterator | None:
    """A Traversable's iterator, rewound. None if something has thrown."""
    ce = subject.value.ce
    iterator = ce.get_iterator(ce, subject, by_ref)
    if iterator is None:
        if EG.exception is None:
            zend_throw_exception(
                error_class, f"Object of type {ce.name} did not create an Iterator"
            )
        return None
    if EG.exception is None:
        iterator.index = 0
        iterator.rewind()
    if EG.exception is not None:
        OBJ_RELEASE(iterator)
        return None
    return iterator


def _visible_from(subject: Zval, ht: ZendArray, position: int) -> int:
    """The next bucket that has a value and, in an object, is accessible from here."""
    while position < len(ht.data):
        cell = ht.data[position]
        if (cell.value if cell.type == IS_INDIRECT else cell).type:
            if subject.type == IS_ARRAY:
                break
            key = ht.key_at(position)
            if isinstance(key, int) or zend_check_property_access(subject.value, key):
                break
        position += 1
    return position


@macro
def ZVAL_KEY(z: Zval, ht: ZendArray, position: int) -> None:
    if ht.keys is None:
        ZVAL_LONG(z, position)
    elif type(key := ht.keys[position]) is int:
        ZVAL_LONG(z, key)
    else:
        assert isinstance(key, ZendString)
        ZVAL_STR_COPY(z, key)


@handler("VAR")
def ZEND_FE_FETCH_R_HANDLER(execute_data: ExecuteData) -> int:
    """Gives op2 the next value and the result its key, or leaves the loop if there is none."""
    array = EX_VAR(OP1)
    value: Zval | None
    if array.type == IS_ARRAY:
        fe_ht = array.value
        pos = array.u2
        if pos >= len(fe_ht.data):
            return GOTO(opline.target)
        value = fe_ht.data[pos]
        if value.type == IS_UNDEF or value.type == IS_INDIRECT:
            pos = _visible_from(array, fe_ht, pos)
            if pos >= len(fe_ht.data):
                return GOTO(opline.target)
            value = _cell_at(fe_ht, pos)
        array.u2 = pos + 1
        if opline.result_type == IS_TMP_VAR:
            ZVAL_KEY(RESULT(), fe_ht, pos)
    else:
        value = next_element(array, RESULT() if opline.result_type == IS_TMP_VAR else None)
        if value is None:
            return JUMP(opline.target)
    assert value is not None
    if OP2.kind == IS_CV:
        zend_assign_to_variable(EX_VAR(OP2), value, IS_CV)
    else:
        ZVAL_COPY(EX_VAR(OP2), value)
    return NEXT_OPCODE()


@handler("VAR")
def ZEND_FE_FETCH_RW_HANDLER(execute_data: ExecuteData) -> int:
    """Turns the next element into a reference that op2 shares, or leaves the loop."""
    loop = EX_VAR(OP1)
    value = next_element(loop, RESULT() if opline.result_type == IS_TMP_VAR else None)
    if value is None:
        return JUMP(opline.target)
    ZVAL_MAKE_REF(value)
    if OP2.kind == IS_CV:
        bind_reference(EX_VAR(OP2), value)
    else:
        ZVAL_COPY(EX_VAR(OP2), value)
    return NEXT_OPCODE()


def next_element(loop: Zval, key: Zval | None) -> Zval | None:
    """Steps a loop over an iterator, an object or an array by reference. None at its end."""
    subject = ZVAL_DEREF(loop)
    if subject.type == IS_OBJECT and isinstance(subject.value, ObjectIterator):
        value = _next_of_iterator(subject.value, key)
        if EG.exception is not None:
            i_zval_ptr_dtor(loop)
            return None
        return value
    if subject.type in (IS_ARRAY, IS_OBJECT):
        return _next_of_table(subject, loop.u2, key)
    zend_error(E_WARNING, "Invalid argument supplied for foreach()")
    return None


@macro
def _next_of_iterator(iterator: ObjectIterator, key: Zval | None) -> Zval | None:
    iterator.index += 1
    if iterator.index:
        iterator.move_forward()
        if EG.exception is not None or not iterator.valid():
            return None
    value = iterator.current()
    if key is not None and value is not None and EG.exception is None:
        iterator.key(key)
    return value


def _next_of_table(subject: Zval, idx: int, key: Zval | None) -> Zval | None:
    place = ht_iterators[idx]
    assert place is not None
    if subject.type == IS_ARRAY and place.ht is not subject.value and not place.finished:
        SEPARATE_ARRAY(subject)
    ht = hash_of(subject)
    place = zend_hash_iterator(idx, ht)
    position = _visible_from(subject, ht, place.position)
    if position >= len(ht.data):
        return None
    place.position = _visible_from(subject, ht, position + 1)
    if key is not None:
        name = ht.key_at(position)
        if subject.type == IS_OBJECT and isinstance(name, ZendString) and name.val[:1] == b"\0":
            ZVAL_STRING(key, unmangle_property_name(name.val)[1])
        else:
            ZVAL_KEY(key, ht, position)
    return _cell_at(ht, position)


def _cell_at(ht: ZendArray, position: int) -> Zval:
    cell = ht.data[position]
    return cell.value if cell.type == IS_INDIRECT else cell


@handler("TMPVAR")
def ZEND_FE_FREE_HANDLER(execute_data: ExecuteData) -> int:
    """Ends a loop, which lets go of what it has walked."""
    var = EX_VAR(OP1)
    end_foreach(var)
    return NEXT_OPCODE()
