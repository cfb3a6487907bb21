"""A core file of x86-64 Linux: an ELF header, a segment of notes, and one for each mapping."""

from __future__ import annotations

from struct import Struct

#: Its start, the kind of file, the processor, and the place and number of the segments' headers.
HEADER = Struct("<7s9xHHI8xQ12xHHH6x")
MAGIC, CORE, X86_64 = b"\x7fELF\2\1\1", 4, 62

#: Kind, permissions, place in the file, address, size in the file, size in memory, alignment.
SEGMENT = Struct("<IIQQ8xQQQ")
LOAD, NOTES = 1, 4

#: The sizes of its owner's name and of its content, and its kind. Both are padded to four bytes.
NOTE = Struct("<III")
OWNER = b"CORE\0"
THREAD, VECTORS, PROCESS, AUXILIARY, FILES = 1, 2, 3, 6, 0x46494C45

#: NT_PRSTATUS: the signal, the thread, its registers, and whether VECTORS follow.
THREAD_NOTE = Struct("<12xH18xi76x216si4x")
#: NT_PRPSINFO: the pid, the name and the command line.
PROCESS_NOTE = Struct("<24xi12x16s80s")
#: NT_FILE: a count and the unit of offsets; for each its start, end and offset; then the paths.
FILES_NOTE, FILE_ROW = Struct("<QQ"), Struct("<QQQ")
#: NT_AUXV has pairs. This one is the program's first instruction.
PAIR, ENTRY_POINT = Struct("<QQ"), 9


def padded(size: int) -> int:
    return (size + 3) & -4
