"""Changes to what PHP and its extensions keep in variables of their own, outside the script's."""

from __future__ import annotations

from zdbg.targets.native.evaluation.guest import Guest
from zdbg.targets.native.evaluation.php import run
from zdbg.targets.native.evaluation.sameness import same
from zdbg.targets.native.values.memory import Memory
from zdbg.targets.native.values.zvals import String, Zval

#: What these change cannot be asked for, so to call one is a change.
CHANGING_FUNCTIONS = b"""
    array_rand mt_rand mt_srand rand shuffle srand str_shuffle strtok
    header_register_callback register_shutdown_function register_tick_function
    unregister_tick_function spl_autoload_register spl_autoload_unregister pcntl_signal
    stream_context_set_default stream_filter_register stream_wrapper_register
    stream_wrapper_restore stream_wrapper_unregister libxml_set_external_entity_loader
    libxml_clear_errors session_set_save_handler readline_add_history readline_clear_history
    readline_completion_function output_add_rewrite_var ob_implicit_flush mb_ereg_search_init
    clearstatcache error_clear_last gc_collect_cycles gc_mem_caches memory_reset_peak_usage
    opcache_invalidate opcache_reset date_default_timezone_set
""".split()

#: The rest is asked for before and after, since code often sets something and puts it back.
_GETTERS = b"""
    getenv error_reporting ob_get_contents ob_list_handlers headers_list
    http_response_code spl_autoload_extensions mb_internal_encoding mb_substitute_character
    mb_detect_order mb_http_output mb_regex_encoding libxml_use_internal_errors session_status
    session_id pcntl_async_signals
""".split()
_QUESTION = b"""serialize([
    function_exists('ini_get_all') ? ini_get_all(null, false) : null,
    function_exists('setlocale') ? setlocale(LC_ALL, '0') : null,
    array_map(static fn ($get) => function_exists($get) ? $get() : null, ['%b']),
])""" % b"', '".join(_GETTERS)


def changes_settings(before: Guest, after: Guest) -> bool:
    """It runs code in both, so it must be the last thing to be asked."""
    for what in "error", "exception":
        old, new = (it.memory.executor for it in (before, after))
        handler, depth = f"user_{what}_handler", f"user_{what}_handlers.top"
        if old.get(depth) != new.get(depth):
            return True
        if not same(old.inner(handler, Zval), new.inner(handler, Zval)):
            return True
    count = before.memory.executor.get("ht_iterators_used")
    if _positions(before.memory, count) != _positions(after.memory, count):
        return True
    return _settings(before) != _settings(after)


def _positions(memory: Memory, count: int) -> list[int]:
    """An ArrayIterator's lies in a table of the engine."""
    return [
        it.get("pos") for it in memory.executor.records("ht_iterators", count, "HashTableIterator")
    ]


def _settings(guest: Guest) -> bytes:
    run(guest, _QUESTION, guest.result)
    answer = guest.engine.zval_at(guest.result).value
    return answer.val if isinstance(answer, String) else b""
