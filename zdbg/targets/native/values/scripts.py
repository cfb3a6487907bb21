"""Which op arrays there are: those that came with one script, and all that are alive."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from zdbg.php.code import path_of
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Class, all_classes, all_objects
from zdbg.targets.native.values.declarations import class_roots, held_by_code
from zdbg.targets.native.values.expressions import Expression
from zdbg.targets.native.values.frames import current_frame, outwards
from zdbg.targets.native.values.functions import OpArray, function_at, methods, user_functions
from zdbg.targets.native.values.memory import Memory, Record
from zdbg.targets.native.values.zvals import String


class _Additions:
    """Sorts what is added to the table of functions or of classes by its file.

    Entries are only ever appended, so each is read once however many scripts are compiled. They
    need not lie together: an error handler may load other files while one is being compiled.
    """

    def __init__(self, table: str) -> None:
        self._table = table
        self._forget()

    def _forget(self) -> None:
        self._read = 0
        self._last: tuple[bytes, int] | None = None
        self._new: dict[bytes, list[int]] = {}
        self._taken: dict[bytes, list[int]] = {}

    def take(self, memory: Memory, file: bytes) -> list[int]:
        """The pointers that are new for a file; or, if there are none, the same as last time."""
        executor = memory.executor
        table = Array(memory, executor.get(self._table))
        is_new_request = not executor.get("current_execute_data")
        if is_new_request or self._read > table.used or self._origin_of_last(table) != self._last:
            self._forget()
        lasting = (
            "persistent_classes_count" if self._is_of_classes else "persistent_functions_count"
        )
        for index, _, pointer in table.pointers(self._read or executor.get(lasting)):
            self._new.setdefault(self._origin(memory, pointer)[0], []).append(index)
        self._read = table.used
        self._last = self._origin_of_last(table)
        if file in self._new:
            self._taken[file] = self._new.pop(file)
        entries = (table.bucket(index) for index in self._taken.get(file, ()))
        return [z.pointer for z in entries if z.type]

    @property
    def _is_of_classes(self) -> bool:
        return self._table == "class_table"

    def _origin_of_last(self, table: Array) -> tuple[bytes, int] | None:
        """Tells whether the table has been compacted, or the run taken back."""
        return (
            self._origin(table.memory, table.bucket(self._read - 1).pointer) if self._read else None
        )

    def _origin(self, memory: Memory, pointer: int) -> tuple[bytes, int]:
        if not self._is_of_classes:
            code = function_at(memory, pointer)
            return (code.filename.val, code.line_start) if isinstance(code, OpArray) else (b"", 0)
        ce = Class(memory, pointer)
        file = None if ce.is_internal else ce.follow("info.user.filename", String)
        return (file.val, ce.get("info.user.line_start")) if file else (b"", 0)


def op_arrays_of(script: OpArray) -> list[OpArray]:
    memory, file = script.memory, script.filename.val
    if _Additions not in memory.for_run:
        memory.for_run[_Additions] = _Additions("function_table"), _Additions("class_table")
    functions, classes = (it.take(memory, file) for it in memory.for_run[_Additions])
    declared = chain(
        [script],
        (OpArray(memory, pointer) for pointer in functions),
        *(_code_of(Class(memory, pointer)) for pointer in classes),
    )
    found = _with_inner(code for code in declared if code.filename.val == file)
    return [*sorted(found[1:], key=lambda code: code.line_start), script]


class Scripts:
    """The op arrays that are alive, by file. Each is one for a run of oplines."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        frames = outwards(current_frame(memory))
        self._running = [
            it.op_array for it in frames if it.runs_php and it.has_flag("ZEND_CALL_CODE")
        ]
        tables = (
            Array(memory, memory.executor.get(it)) for it in ("function_table", "class_table")
        )
        #: If nothing has been compiled, this changes whenever a file's code comes or goes.
        self.version = self._running, [table.used for table in tables]

    @cached_property
    def _declared(self) -> dict[str, list[OpArray | Class]]:
        found: dict[str, list[OpArray | Class]] = {}
        for code in user_functions(self._memory):
            found.setdefault(path_of(code), []).append(code)
        for ce in all_classes(self._memory):
            if not ce.is_internal and (file := ce.follow("info.user.filename", String)):
                found.setdefault(os.fsdecode(file.val), []).append(ce)
        return found

    def paths(self) -> list[str]:
        return [*self._declared, *map(path_of, reversed(self._running))]

    def is_running(self, path: str) -> bool:
        return any(path_of(code) == path for code in self._running)

    def op_arrays(self, path: str, in_objects: bool) -> list[OpArray]:
        """With the file's own last. A closure's code outlives the file that declared it."""
        declared = self._declared.get(path, ())
        found = chain(
            *(_code_of(it) if isinstance(it, Class) else [it] for it in declared),
            reversed(self._running),
            self._in_objects() if in_objects else (),
        )
        own = _with_inner(code for code in found if path_of(code) == path)
        return sorted(own, key=lambda code: code.function_name is None)

    def _in_objects(self) -> list[OpArray]:
        known = self._memory.for_stop
        if _code_in_objects not in known:
            known[_code_in_objects] = _code_in_objects(self._memory)
        return known[_code_in_objects]


def _code_in_objects(memory: Memory) -> list[OpArray]:
    closures = (obj for obj in all_objects(memory) if obj.is_of("zend_ce_closure"))
    places = (Record(memory, obj.address, "zend_closure").place("func") for obj in closures)
    found = (function_at(memory, place) for place in places)
    return [it for it in found if isinstance(it, OpArray) and not it.is_trampoline]


def _code_of(ce: Class) -> Iterator[OpArray]:
    yield from (code for _, code in methods(ce))
    if _has_closures_in_constants(ce.memory):
        values = [link.value for link in class_roots(ce)]
        yield from _closures_in([*values, *(it.zval.value for it in ce.static_properties())])


def _with_inner(op_arrays: Iterable[OpArray]) -> list[OpArray]:
    """One for each run of oplines, which copies of a function share."""
    found: dict[int, OpArray] = {}
    for outer in op_arrays:
        waiting = [outer]
        while waiting:
            code = waiting.pop()
            if found.setdefault(code.opcodes_address, code) is code:
                waiting += code.inner_functions()
                if _has_closures_in_constants(code.memory):
                    values = [link.value for link in held_by_code(code)]
                    waiting += _closures_in([*values, *(z.value for z in code.literals)])
    return list(found.values())


def _has_closures_in_constants(memory: Memory) -> bool:
    return memory.layout.version >= (8, 5)


def _closures_in(values: Iterable[object]) -> Iterator[OpArray]:
    for value in values:
        if isinstance(value, Expression):
            yield from (leaf for leaf in value.leaves() if isinstance(leaf, OpArray))
