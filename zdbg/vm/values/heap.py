"""Addresses for heap values, and the count of bytes that `memory_limit` needs."""

from __future__ import annotations

from zdbg.vm.constants import E_ERROR
from zdbg.vm.macro import build, inline, macro
from zdbg.vm.upcalls import upcalls

#: The heap grows downwards from here, and never uses an address twice. The VM stack lies above.
HEAP_START = 0x7FFFF7A14000
#: What PHP has allocated before a script begins, about.
_BASELINE = 349_000
_PEAK_STEP = 1 << 15
ZEND_MM_MAX_SMALL_SIZE = 3072
#: Python cannot even report that it has run out of memory. So each time usage has grown by the
#: step, the system must still have the reserve to give.
_SYSTEM_STEP, _SYSTEM_RESERVE = 2 << 20, 64 << 20


class Heap:
    """An allocation lowers `top` and a release lowers `floor`.

    When `top` passes `floor`, usage has passed `peak`, and only then is the limit looked at.
    """

    __slots__ = ("floor", "limit", "peak", "top")

    def __init__(self) -> None:
        self.top = self.floor = HEAP_START
        self.peak = _BASELINE
        self.limit = 128 << 20

    @property
    def used(self) -> int:
        return self.peak - (self.top - self.floor)

    def set_limit(self, limit: int) -> None:
        """A negative limit is none."""
        self.limit = max(limit, 2 << 20) if limit >= 0 else 1 << 62
        self._move_peak(min(self.peak, self.limit))

    def require(self, size: int) -> None:
        """Fails as PHP would, before Python is asked for something huge."""
        if self.used + size > self.limit:
            self._exhausted(size)

    def reserve(self, size: int) -> int:
        """Addresses that do not count as memory in use."""
        self.top -= size
        self.floor -= size
        return self.top

    def passed_peak(self, size: int) -> None:
        if self.used > self.limit:
            self.floor -= size
            self._exhausted(size)
        before = self.peak
        self._move_peak(min(self.used + _PEAK_STEP, self.limit))
        if self.peak // _SYSTEM_STEP > before // _SYSTEM_STEP and not _system_has_room(size):
            self.floor -= size
            message = f"Out of memory (allocated {self.used}) (tried to allocate {size} bytes)"
            upcalls.error(E_ERROR, message)

    def _move_peak(self, peak: int) -> None:
        self.floor -= peak - self.peak
        self.peak = peak

    def _exhausted(self, size: int) -> None:
        limit = self.limit
        self.limit += 2 << 20  # room to report the error and to shut down
        message = f"Allowed memory size of {limit} bytes exhausted (tried to allocate {size} bytes)"
        upcalls.error(E_ERROR, message)


def _system_has_room(size: int) -> bool:
    """A new table of `size` bytes will fill with zvals, which are larger in Python."""
    from mmap import MAP_PRIVATE, mmap

    try:
        mmap(-1, _SYSTEM_RESERVE + 3 * size, MAP_PRIVATE).close()
    except OSError:
        return False
    return True


heap = Heap()


class Scratch:
    """A block whose allocations leave no trace: for values that only the exact build makes."""

    def __enter__(self) -> None:
        self._before = heap.top, heap.floor, heap.peak, heap.limit
        heap.limit = 1 << 62

    def __exit__(self, *_: object) -> None:
        heap.top, heap.floor, heap.peak, heap.limit = self._before


@macro
def take_memory(size: int) -> int:
    """`size` is a multiple of 8."""
    address = heap.top = heap.top - size
    if address < heap.floor:
        heap.passed_peak(size)
    return address


@inline
def zend_mm_alloc_small(size: int) -> int:
    """Where Zend takes a block from the free list for its size."""
    return take_memory(size)


@inline
def zend_mm_alloc_heap(size: int) -> int:
    if build.exact and size <= ZEND_MM_MAX_SMALL_SIZE:
        return zend_mm_alloc_small(size)
    return take_memory(size)


@inline
def emalloc(size: int) -> int:
    """Memory that lasts no longer than the request. A struct of fixed size does not come here."""
    if build.exact:
        return zend_mm_alloc_heap(size)
    return take_memory(size)


@inline
def erealloc(ptr: int, old_size: int, size: int) -> int:
    """Resizes a block, which may move."""
    if size == old_size:
        return ptr
    efree_size(old_size)
    return take_memory(size)


@inline
def efree(ptr: int, size: int) -> None:
    """Gives a block back."""
    heap.floor -= size


@macro
def efree_size(size: int) -> None:
    heap.floor -= size
