"""Controlling the cycle collector."""

from __future__ import annotations

from zdbg.vm.runtime.objects.gc import zend_gc_collect_cycles
from zdbg.vm.runtime.request.ini import ini_set
from zdbg.vm.stdlib.builtin import builtin
from zdbg.vm.values.roots import GC_G
from zdbg.vm.values.zval import Zval


@builtin
def zif_gc_collect_cycles(*_: Zval) -> int:
    return zend_gc_collect_cycles()


@builtin
def zif_gc_enabled(*_: Zval) -> bool:
    return GC_G.gc_enabled


@builtin
def zif_gc_enable(*_: Zval) -> None:
    ini_set("zend.enable_gc", b"1")


@builtin
def zif_gc_disable(*_: Zval) -> None:
    ini_set("zend.enable_gc", b"0")


@builtin
def zif_gc_mem_caches(*_: Zval) -> int:
    """The heap keeps no caches, so it has none to give back."""
    return 0
