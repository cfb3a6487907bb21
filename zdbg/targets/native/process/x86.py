"""All that is particular to the processor: its registers, and the machine code that zdbg adds.

PHP's hybrid VM keeps `execute_data` in r14 and `opline` in r15, and goes from one opline to the
next with `jmp [opline->handler]`. The code here runs in that gap. It may change the flags, but no
register and no byte of the stack: a run must be the same whatever traps are set in it.
"""

from __future__ import annotations

import ctypes
import itertools
import re
import struct
from collections.abc import Sequence

from zdbg.targets.native.process.layout import Layout

Conditions = Sequence[tuple[int, str, int]]  # a variable's offset, an operator and a constant
Trap = tuple[int, Conditions]  # by its opline's address

ELF_MACHINE = "EM_X86_64"

REGISTER_NAMES = (
    "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi orig_rax rip cs eflags rsp ss "
    "fs_base gs_base ds es fs gs"
).split()
DWARF_REGISTERS = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip".split()
CALL_ARGUMENTS = "rdi", "rsi", "rdx", "rcx", "r8", "r9"
SYSTEM_CALL_ARGUMENTS = "rdi", "rsi", "rdx", "r10", "r8", "r9"
NO_SYSTEM_CALL = (1 << 64) - 1  # in orig_rax
RED_ZONE = 128

# Offsets in the kernel's `struct user`, and in the XSAVE area.
USER_RAX = 8 * REGISTER_NAMES.index("rax")
FXSAVE_SIZE = 512
XSAVE_NOTE, XSAVE_XMM0, XSAVE_IN_USE, XSAVE_SSE = 0x202, 160, 512, 2


class Registers(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in REGISTER_NAMES]

    def copy(self) -> Registers:
        return Registers.from_buffer_copy(self)

    def place(self) -> tuple[int, ...]:
        """What tells two moments within an opline apart."""
        return tuple(getattr(self, name) for name in DWARF_REGISTERS)


INT3, NOP = b"\xcc", b"\x90"
SYSCALL = b"\x0f\x05"
RDTSC, RDTSCP = b"\x0f\x31", b"\x0f\x01\xf9"
# Either, a move between registers or two, and the `shl rdx, 32` that joins the halves of the value.
# Two bytes alone would also be found inside other instructions.
READS_TIMESTAMP = re.compile(
    rb"\x0f(?:\x31|\x01\xf9)(?:[\x40-\x4f]?\x89[\xc0-\xff]){0,2}\x48\xc1\xe2\x20"
)

_JMP, _JE, _JNE, _JB, _JNS = b"\xe9", b"\x0f\x84", b"\x0f\x85", b"\x0f\x82", b"\x0f\x89"
_JUMP_IF = {
    "==": _JE,
    "!=": _JNE,
    "<": b"\x0f\x8c",
    ">=": b"\x0f\x8d",
    "<=": b"\x0f\x8e",
    ">": b"\x0f\x8f",
}
_LOAD = b"\x48\x8b\x00"  # mov rax, [rax]


class Code(bytearray):
    """Instructions that will be placed at `start`."""

    def __init__(self, start: int) -> None:
        self.start = start

    @property
    def here(self) -> int:
        return self.start + len(self)

    def relative(self, opcode: bytes, target: int) -> None:
        """An instruction that ends in the 32-bit distance from its end to `target`."""
        self.extend(opcode + struct.pack("<i", target - self.here - len(opcode) - 4))


STUB_SIZE = 16
STUB_INT3 = 13
_STUB = struct.Struct("<3si2si3s")


def stubs(start: int, counter: int, targets: Sequence[int]) -> bytes:
    """A row of them. Each counts an opline and goes to its target, unless the count has run out.

    dec qword [counter]
    jns target
    int3
    """
    pack, padding = _STUB.pack, INT3 * 3
    return b"".join(
        pack(b"\x48\xff\x0d", counter - at - 7, _JNS, target - at - STUB_INT3, padding)
        for at, target in zip(itertools.count(start, STUB_SIZE), targets)
    )


def far_jump(target: int) -> bytes:
    """`jmp [rip]` and the address, as long as a stub: for a target over 2 GiB away."""
    return struct.pack("<6sQ2x", b"\xff\x25\0\0\0\0", target)


HOOK_SIZE = 32
HOOK_CALLING = range(4, 11)  # where it has a word of its own on the stack
HOOK_INT3 = 21


def compile_hook(at: int, compiler: int, counter: int) -> bytes:
    """Stands in for a function that compiles. Its `nop` becomes `int3` to report the result."""
    code = Code(at)
    code += b"\x48\x83\xec\x08"  # sub rsp, 8
    code.relative(b"\xff\x15", at + HOOK_SIZE - 8)  # call [compiler]
    code += b"\x48\x83\xc4\x08"  # add rsp, 8
    code.relative(b"\x48\xff\x05", counter)  # inc qword [counter]
    code += NOP + b"\xc3"  # nop; ret
    return bytes(code).ljust(HOOK_SIZE - 8, INT3) + struct.pack("<Q", compiler)


def search(code: Code, traps: Sequence[Trap], handler: int, spill: int, layout: Layout) -> int:
    """Adds code that stops if `opline` is one of `traps`, and else goes on to `handler`.

    It is a binary search, so `traps` must be sorted by address. It borrows rax, whose value is in
    the word `spill` from the second instruction on. Gives the address to enter it at.
    """
    hit = code.here
    code += INT3
    miss = code.here
    code.relative(b"\x48\x8b\x05", spill)  # mov rax, [spill]
    code.relative(_JMP, handler)

    def subtree(traps: Sequence[Trap], is_root: bool = False) -> int:
        if not traps:
            return miss
        middle = len(traps) // 2
        lower, higher = subtree(traps[:middle]), subtree(traps[middle + 1 :])
        opline, conditions = traps[middle]
        found = _test(code, conditions, hit, miss, layout)
        node = code.here
        if is_root:
            code.relative(b"\x48\x89\x05", spill)  # mov [spill], rax
        code.extend(b"\x48\xb8" + struct.pack("<Q", opline))  # mov rax, opline
        code.extend(b"\x49\x39\xc7")  # cmp r15, rax
        code.relative(_JE, found)
        if lower != higher:
            code.relative(_JB, lower)
        code.relative(_JMP, higher)
        return node

    return subtree(traps, is_root=True)


def _test(code: Code, conditions: Conditions, hit: int, miss: int, layout: Layout) -> int:
    """Adds code that misses only if every variable is an integer that fails its comparison."""
    if not conditions:
        return hit

    def compare_type(type_: int) -> bytes:
        return bytes([0x80, 0x78, layout.zval_type, type_])  # cmp byte [rax + type], type_

    def if_type(type_: int, then: bytes) -> bytes:
        return compare_type(type_) + bytes([0x75, len(then)]) + then  # jne past `then`

    constants = code.here
    for _, _, constant in conditions:
        code += struct.pack("<q", constant)
    start = code.here
    for index, (variable, operator, _) in enumerate(conditions):
        code += b"\x49\x8d\x86" + struct.pack("<i", variable)  # lea rax, [r14 + variable]
        code += if_type(layout.is_indirect, _LOAD)
        to_value = bytes([0x48, 0x83, 0xC0, layout.reference_value])  # add rax, val
        code += if_type(layout.is_reference, _LOAD + to_value)
        code += compare_type(layout.is_long)
        code.relative(_JNE, hit)
        code += _LOAD
        code.relative(b"\x48\x3b\x05", constants + 8 * index)  # cmp rax, [constant]
        code.relative(_JUMP_IF[operator], hit)
    code.relative(_JMP, miss)
    return start


def byte_loaded_by(code: bytes, address: int) -> int | None:
    """The address of the byte that a function returns, if that is all it does."""
    at = code.find(b"\x0f\xb6\x05")  # movzx eax, byte [rip + distance]
    return address + at + 7 + struct.unpack_from("<i", code, at + 3)[0] if 0 <= at <= 8 else None


ENTRY_SIZE = 24
COMPARISON_SAVED = 14  # from here on, the comparison has rax and rcx in memory


def comparison(at: int, table: int, words: int, onward: int, layout: Layout) -> bytes:
    """Stops if a watched word has changed, and else goes on where the opline's stub would have.

    An entry of `table` is an address, the word that should lie there, and the bits that matter.
    `words` has room for rax, rcx, the place to go on at, and r14 and r15 as they were last time.
    `onward` is the distance from each stub to a word that holds its target.
    """
    rax, rcx, target, last = words, words + 16, words + 24, words + 32
    code = Code(at)
    code.relative(b"\x48\x89\x05", rax)  # mov [..], rax
    code.relative(b"\x48\x89\x0d", rcx)  # mov [..], rcx
    code.relative(b"\x48\x8d\x0d", table - ENTRY_SIZE)  # lea rcx, [table - 24]
    loop = code.here
    code += b"\x48\x83\xc1\x18"  # add rcx, 24
    code += b"\x48\x8b\x01" + _LOAD  # mov rax, [rcx]
    code += b"\x48\x33\x41\x08"  # xor rax, [rcx + 8]
    code += b"\x48\x85\x41\x10"  # test [rcx + 16], rax
    code.relative(_JE, loop)
    code += b"\x48\x3b\x09\x74\x01" + INT3  # cmp rcx, [rcx]; je past the int3
    code.relative(b"\x4c\x89\x35", last)  # mov [..], r14
    code.relative(b"\x4c\x89\x3d", last + 8)  # mov [..], r15
    code += b"\x49\x8b\x87" + struct.pack("<i", layout.opline_handler)  # mov rax, [r15 + ..]
    code += b"\x48\x8b\x80" + struct.pack("<i", onward)  # mov rax, [rax + onward]
    code.relative(b"\x48\x89\x05", target)  # mov [..], rax
    code.relative(b"\x48\x8b\x05", rax)  # mov rax, [..]
    code.relative(b"\x48\x8b\x0d", rcx)  # mov rcx, [..]
    code.relative(b"\xff\x25", target)  # jmp [..]
    return bytes(code)


def last_entry(at: int) -> bytes:
    """It ends the comparison's loop, for it always differs, and is known by its own address."""
    return struct.pack("<QQq", at, 0, -1)


#: Gives the rights in rdx to rbp ranges, which are listed at rbx. A failure leaves bits in r12.
PROTECTOR = (
    b"\x48\x8b\x3b\x48\x8b\x73\x08"  # mov rdi, [rbx]; mov rsi, [rbx + 8]
    b"\xb8\x0a\0\0\0\x0f\x05"  # mov eax, mprotect; syscall
    b"\x49\x09\xc4\x48\x83\xc3\x10"  # or r12, rax; add rbx, 16
    b"\x48\xff\xcd\x75\xe6\xcc"  # dec rbp; jnz to the start; int3
)


def constant_returned_by(code: bytes) -> int | None:
    """The small number that a function returns, if that is all it does."""
    found = re.search(rb"(?s)\xb8(.)\0\0\0", code)  # mov eax, number
    return found[1][0] if found else None
