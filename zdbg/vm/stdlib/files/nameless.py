"""The content of tmpfile(), php://temp and php://memory. It goes back in time with the script."""

from __future__ import annotations

from zdbg.vm.outside import outside
from zdbg.vm.stdlib.files.disk import ScratchFile

_PAGE = 1 << 16
_MOST_IN_MEMORY = (32 << 20) // _PAGE


class NamelessFile:
    """Pages, of which the oldest move to disk. What no page holds is zeros. Raises OSError."""

    seekable = True

    def __init__(self, content: bytes = b"", spills: bool = True) -> None:
        self._spills = spills
        self._size = 0
        self._pages: dict[int, bytearray] = {}
        #: The offset in the scratch file of each page that has been there.
        self._spilled: dict[int, int] = {}
        self._scratch: ScratchFile | None = None
        self._scratch_size = 0
        self.write(content, 0)

    def read(self, size: int, offset: int) -> bytes:
        end, parts = min(offset + size, self._size), []
        while offset < end:
            number, start = divmod(offset, _PAGE)
            length = min(end - offset, _PAGE - start)
            parts.append(self._part(number, start, length).ljust(length, b"\0"))
            offset += length
        return b"".join(parts)

    def write(self, data: bytes, offset: int) -> int:
        """Gives the offset after it."""
        done = 0
        while done < len(data):
            number, start = divmod(offset + done, _PAGE)
            part, page = data[done : done + _PAGE - start], self._page(number)
            page += bytes(max(0, start - len(page)))
            page[start : start + len(part)] = part
            done += len(part)
            self._size = max(self._size, offset + done)
        return offset + done

    def truncate(self, size: int) -> None:
        if size < self._size:
            last, length = divmod(size, _PAGE)
            del self._page(last)[length:]
            self._pages = {n: page for n, page in self._pages.items() if n <= last}
            self._spilled = {n: place for n, place in self._spilled.items() if n <= last}
        self._size = size

    def size(self) -> int:
        return self._size

    def close(self, may_return: bool) -> None:
        if self._scratch:
            self._scratch.close(may_return)

    def _part(self, number: int, start: int, length: int) -> bytes | bytearray:
        if number in self._pages:
            return self._pages[number][start : start + length]
        if self._scratch and number in self._spilled:
            return self._scratch.read(length, self._spilled[number] + start)
        return b""

    def _page(self, number: int) -> bytearray:
        if number not in self._pages:
            if self._spills and len(self._pages) >= _MOST_IN_MEMORY and not outside.pretends:
                self._spill(next(iter(self._pages)))
            self._pages[number] = bytearray(self._part(number, 0, _PAGE))
        return self._pages[number]

    def _spill(self, number: int) -> None:
        """A recorded run never writes over a page, since a new future may need it as it was."""
        self._scratch = self._scratch or ScratchFile()
        place = self._spilled.get(number) if outside.log is None else None
        if place is None:
            place, self._scratch_size = self._scratch_size, self._scratch_size + _PAGE
        self._scratch.write(bytes(self._pages[number].ljust(_PAGE, b"\0")), place)
        self._spilled[number] = place
        del self._pages[number]
