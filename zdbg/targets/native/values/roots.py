"""What the engine itself keeps alive: constants, exceptions, and the callbacks it was given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from zdbg.php.links import Kind, Link, link_to, pointer_link
from zdbg.php.names import function_label, printable
from zdbg.php.values import IS_DOUBLE
from zdbg.targets.native.values.arrays import Array
from zdbg.targets.native.values.classes import Object
from zdbg.targets.native.values.frames import current_frame, outwards
from zdbg.targets.native.values.functions import Function
from zdbg.targets.native.values.memory import Memory, Record, per_run
from zdbg.targets.native.values.unexported import mentioned
from zdbg.targets.native.values.zvals import String, Zval, zvals

_SUPERGLOBAL_TRACKS = 6
_MOST_AUTOLOADERS = 4096
_MODULE_SHIFT = 8
#: In pcre_globals, after the cache and a few settings.
_UNMATCHED_PAIRS = 80


def engine_roots(memory: Memory) -> Iterator[Link]:
    executor = memory.executor
    yield from _constants(memory)
    for member in filter(executor.has, ("exception", "prev_exception")):
        if exception := executor.follow(member, Object):
            yield pointer_link("exception", "pending exception", exception)
    for what in "error", "exception":
        stack = f"user_{what}_handlers"
        earlier = zvals(memory, executor.get(f"{stack}.elements"), executor.get(f"{stack}.top"))
        current = executor.inner(f"user_{what}_handler", Zval)
        yield from each("engine", f"{what} handler", [current, *earlier])
    if executor.has("last_fatal_error_backtrace"):
        trace = executor.inner("last_fatal_error_backtrace", Zval)
        yield from each("engine", "trace of the fatal error", [trace])
    yield from _autoloaders(memory)
    yield from _standard_library(memory)
    yield from _patterns(memory)
    yield from _results(memory)
    core = Record(memory, memory.symbol("core_globals"), "php_core_globals")
    tracks = zvals(memory, core.place("http_globals"), _SUPERGLOBAL_TRACKS)
    yield from each("fixture", "PG(http_globals)", tracks)
    for key, _ in executor.inner("included_files", Array).items():
        if isinstance(key, String):
            yield pointer_link("name", "file name", key)


def each(kind: Kind, words: str, held: Iterable[Zval]) -> Iterator[Link]:
    return (link_to(kind, words, z) for z in held if z.type > IS_DOUBLE)


def objects(kind: Kind, words: str, memory: Memory, pointers: Iterable[int]) -> Iterator[Link]:
    return (pointer_link(kind, words, it) for at in pointers if (it := Object.at(memory, at)))


def _constants(memory: Memory) -> Iterator[Link]:
    """Those made at start-up hold nothing that is counted, and are thousands."""
    executor, user_module = memory.executor, memory.layout.constants["PHP_USER_CONSTANT"]
    table = Array(memory, executor.get("zend_constants"))
    for _, key, pointer in table.pointers(executor.get("persistent_constants_count")):
        constant = Record(memory, pointer, "zend_constant")
        name = String(memory, constant.get("name"))
        words = printable(name.val)
        is_scripts = constant.get("value.u2.constant_flags") >> _MODULE_SHIFT == user_module
        kind: Kind = "constant" if is_scripts else "fixture"
        yield from each(kind, words, [constant.inner("value", Zval)])
        for string in name, String(memory, key):
            yield pointer_link("name", f"name of constant {words}", string, certain=False)


def _standard_library(memory: Memory) -> Iterator[Link]:
    state = Record(memory, memory.symbol("basic_globals"), "php_basic_globals")
    if table := state.follow("user_shutdown_function_names", Array):
        for _, _, pointer in table.pointers():
            yield from _shutdown_function(Record(memory, pointer, "php_shutdown_function_entry"))
    if state.has("strtok_zval"):
        yield from each("engine", "strtok()", [state.inner("strtok_zval", Zval)])
    elif string := state.follow("strtok_string", String):
        yield pointer_link("engine", "strtok()", string)
    for member in filter(state.has, ("CurrentStatFile", "CurrentLStatFile")):
        if memory.layout.version >= (8, 1) and (string := state.follow(member, String)):
            yield pointer_link("engine", "stat cache", string)


def _patterns(memory: Memory) -> Iterator[Link]:
    """PCRE keeps each pattern, and shares two arrays among all groups that matched nothing."""
    if not (cache := Array.at(memory, memory.symbol("pcre_globals"))):
        return
    for _, key, _ in cache.pointers():
        if pattern := String.at(memory, key):
            yield pointer_link("fixture", "cache of compiled patterns", pattern)
    for z in zvals(memory, cache.address + _UNMATCHED_PAIRS, 2):
        if isinstance(z.value, Array) and z.value.count == 2:
            yield link_to("fixture", "pair for unmatched groups", z)


def _shutdown_function(entry: Record) -> Iterator[Link]:
    memory, words = entry.memory, "shutdown function"
    if entry.has("fci"):
        held = [entry.inner("fci.function_name", Zval)]
        held += zvals(memory, entry.get("fci.params"), entry.get("fci.param_count"))
        for link in objects("engine", words, memory, [entry.get("fci_cache.object")]):
            link.certain = False  # only the later releases of 8.1 count it
            yield link
    elif entry.has("params"):
        held = [*zvals(memory, entry.get("params"), entry.get("param_count"))]
        pointers = entry.get("fci_cache.object"), entry.get("fci_cache.closure")
        yield from objects("engine", words, memory, pointers)
    else:
        held = [entry.inner("function_name", Zval)] if entry.has("function_name") else []
        held += zvals(memory, entry.get("arguments"), entry.get("arg_count"))
    yield from each("engine", words, held)


def _autoloaders(memory: Memory) -> Iterator[Link]:
    """An entry is a function, its object and its closure: in PHP 7 as zvals, later as pointers."""
    table = Array.at(memory, memory.word(_autoload_functions(memory)))
    for _, _, entry in table.pointers() if table else ():
        if memory.layout.version < (8, 0):
            yield from each("engine", "autoloader", zvals(memory, entry + 8, 2))
        else:
            yield from objects("engine", "autoloader", memory, memory.words(entry + 8, 2))


@per_run
def _autoload_functions(memory: Memory) -> int:
    def fits(address: int) -> bool:
        table = Array.at(memory, memory.word(address))
        if not table or table.refcount != 1 or not 0 < table.used < _MOST_AUTOLOADERS:
            return False
        functions = [Function(memory, memory.word(entry)) for _, _, entry in table.pointers()]
        return bool(functions) and all(it.function_name for it in functions)

    if memory.layout.version >= (8, 0):
        return mentioned(memory, memory.word(memory.symbol("zend_autoload")), fits)
    caller = Array(memory, memory.executor.get("function_table")).find(b"spl_autoload_call")
    function = Record(memory, caller.pointer if caller else 0, "zend_internal_function")
    return mentioned(memory, function.get("handler"), fits)


def _results(memory: Memory) -> Iterator[Link]:
    """A built-in function that calls back, as array_map does, builds its result in its place."""
    for callee, caller in pairwise(outwards(current_frame(memory))):
        if not callee.runs_php and caller.runs_php and (function := callee.func):
            opline = caller.real_opline
            if opline.name.startswith("ZEND_DO_") and opline.kind("result") != "UNUSED":
                words = f"result of {function_label(function)}"
                for link in each("call", words, [caller.slot(opline.slot("result"))]):
                    link.certain = False
                    yield link
