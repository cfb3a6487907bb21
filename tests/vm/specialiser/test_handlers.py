"""A definition goes in, and the handler for each pair of operand kinds comes out."""

import ast
from textwrap import dedent

import pytest
from support import debug

import zdbg.vm.handlers  # noqa: F401
from zdbg.vm.constants import IS_CONST, IS_CV, IS_TMP_VAR
from zdbg.vm.macro import macro
from zdbg.vm.specialiser.definitions import definitions
from zdbg.vm.specialiser.derive import specialise
from zdbg.vm.specialiser.table import handler_name, handler_names, zend_opcode_handlers

OP1 = OP2 = None


@macro
def READ(operand):
    if operand.kind == IS_CONST:
        return operand.constant
    return operand.slot


@macro
def DROP(operand):
    if operand.kind & IS_TMP_VAR:
        print(operand.slot)


@macro
def DOUBLE(number):
    twice = number + number
    return -twice


def reads(execute_data):
    z = READ(OP1)
    DROP(OP1)
    return z


def doubles(execute_data):
    twice = DOUBLE(execute_data.take())
    return -twice


def body(definition, op1=0):
    tree, _ = specialise(definition, "H", op1, 0)
    return "\n".join(map(ast.unparse, tree.body))


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        (IS_CONST, "z = opline.op1_constant\nreturn z"),
        (IS_CV, "z = opline.op1_slot\nreturn z"),
        (IS_TMP_VAR, "z = opline.op1_slot\nprint(opline.op1_slot)\nreturn z"),
    ],
)
def test_a_known_kind_leaves_only_its_own_code(kind, code):
    assert body(reads, kind) == code


def test_an_unknown_kind_is_tested_at_run_time():
    assert body(reads) == dedent("""\
        if opline.op1_type == 1:
            z = opline.op1_constant
        else:
            z = opline.op1_slot
        if opline.op1_type & 2:
            print(opline.op1_slot)
        return z""")


def test_an_argument_is_computed_once_and_locals_do_not_clash():
    assert body(doubles) == dedent("""\
        number__1 = execute_data.take()
        twice__1 = number__1 + number__1
        twice = -twice__1
        return -twice""")


def test_inlined_code_takes_the_line_of_its_caller():
    tree, _ = specialise(reads, "H", IS_TMP_VAR, 0)
    first = reads.__code__.co_firstlineno
    assert [statement.lineno - first for statement in tree.body] == [1, 2, 3]


def test_the_table_has_php_s_shape():
    assert len(definitions) == 167
    assert len(handler_names().keys() - {"ZEND_NULL_HANDLER"}) == 936
    assert handler_name(138 * 25 + 4 * 5 + 0) == "ZEND_INSTANCEOF_SPEC_CV_CONST_HANDLER"
    assert handler_name(137 * 25) == "ZEND_NULL_HANDLER"


def test_every_handler_can_be_derived():
    for name, index in handler_names().items():
        assert zend_opcode_handlers[index].__name__ == name


def test_only_the_named_specialisation_stops(tmp_path):
    code = "<?php\necho 1;\n$a = 2;\necho $a + 1;\necho $a;\n"
    _, stop = debug(tmp_path, code, "b ZEND_ECHO_SPEC_CV_HANDLER", "r")
    assert stop.endswith("=> test.php:5  echo $a;\n")
