"""Which opcodes jump, and where each keeps its target."""

from __future__ import annotations

from zdbg.vm import opcodes as o

#: The field that holds the opcode's jump, as an offset in bytes.
JUMP_FIELDS = {
    **dict.fromkeys(
        [
            o.ZEND_JMP,
            o.ZEND_FAST_CALL,
            o.ZEND_DECLARE_ANON_CLASS,
            o.ZEND_DECLARE_ANON_INHERITED_CLASS,
        ],
        "op1",
    ),
    **dict.fromkeys(
        [
            o.ZEND_JMPZ,
            o.ZEND_JMPNZ,
            o.ZEND_JMPZNZ,
            o.ZEND_JMPZ_EX,
            o.ZEND_JMPNZ_EX,
            o.ZEND_JMP_SET,
            o.ZEND_COALESCE,
            o.ZEND_NEW,
            o.ZEND_FE_RESET_R,
            o.ZEND_FE_RESET_RW,
            o.ZEND_ASSERT_CHECK,
        ],
        "op2",
    ),
    **dict.fromkeys([o.ZEND_FE_FETCH_R, o.ZEND_FE_FETCH_RW], "extended_value"),
}
#: The opcodes that have a `target`.
JUMPS = {*JUMP_FIELDS, o.ZEND_CATCH}
