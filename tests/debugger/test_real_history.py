"""On a real PHP, an opline's whole heap is the same however the debugger reaches it."""

import random
import zlib
from itertools import pairwise
from pathlib import Path

import pytest
from outside_programs import PROGRAMS, program
from phps import on_each_php, run_plain

MOMENTS = 5
LOOKS = "bt full", "holders $kept", "p $kept", "explain", "php count($kept)", "p *opline"


def heap(zdbg):
    """A digest of all that PHP can write, apart from its C stack.

    That is Zend's heap and malloc's, and every library's variables. The page that follows code
    without a file is zdbg's own.
    """
    process, digest = Path("/proc", zdbg("info proc").split()[1]), 0
    mappings = map(str.split, (process / "maps").read_text().splitlines())
    with open(process / "mem", "rb", buffering=0) as memory:
        for before, (span, access, *_, name) in pairwise(mappings):
            start, end = (int(address, 16) for address in span.split("-"))
            start += 4096 * (before[1] == "r-xp" and len(before) == 5)
            if "w" in access and name != "[stack]":
                memory.seek(start)
                digest = zlib.crc32(memory.read(end - start), digest)
    return digest


def reach(zdbg, tick, dice):
    """By one of the ways that lead there, with stops on the way that must leave no trace."""
    way = dice.randrange(4)
    if way == 0:
        zdbg(f"record goto {tick}")
    elif way == 1:
        zdbg(f"record goto {tick + 3}", "reverse-stepi 3")
    elif way == 2:
        zdbg("record goto begin", "tbreak file_put_contents", "tbreak ZEND_ASSIGN")
        while (now := zdbg.position()) < tick:
            zdbg(f"stepi {tick - now}")
    else:
        zdbg("record goto end", "tbreak ZEND_DO_ICALL", "rc", "level php", "reverse-step", "next")
    zdbg("delete", f"record goto {tick}")
    assert zdbg.position() == tick


@on_each_php
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_heap_is_the_same_however_it_is_reached(
    client, engine, tmp_path, tmp_path_factory, name
):
    code, dice = f"<?php {program(engine.php, name)}", random.Random(f"{name}{engine.version}")
    (folder := tmp_path_factory.mktemp("plain")).joinpath("test.php").write_text(code)
    plain = run_plain(engine.php, "test.php", cwd=folder, input=b"a\nb\n")
    (streams := tmp_path_factory.mktemp("streams")).joinpath("in").write_text("a\nb\n")

    zdbg, seen = client(code), {}
    zdbg(f"start < {streams}/in > {streams}/out 2> {streams}/err")
    for _ in range(MOMENTS):
        zdbg(f"stepi {dice.randint(5, 24)}")
        seen[tick := zdbg.position()] = heap(zdbg)
        zdbg(*dice.sample(LOOKS, 2), "reverse-stepi 2", "stepi 2")
        assert (zdbg.position(), heap(zdbg)) == (tick, seen[tick])
    assert "exited normally" in zdbg("continue") and zdbg.position("Lowest") == 1
    assert len(set(seen.values())) == MOMENTS

    for tick in dice.sample(sorted(seen), MOMENTS):
        reach(zdbg, tick, dice)
        assert heap(zdbg) == seen[tick], tick
    assert "exited normally" in zdbg("continue")

    assert [(streams / it).read_bytes() for it in ("out", "err")] == [plain.stdout, plain.stderr]
    assert (tmp_path / "journal").read_text() == (folder / "journal").read_text()
    assert {it.name for it in tmp_path.iterdir()} == {it.name for it in folder.iterdir()}
