"""Random numbers. A given seed gives the numbers that PHP 7.0 gives on Linux."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterator

from zdbg.vm.constants import ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.outside import outside
from zdbg.vm.runtime.core.errors import zend_throw_error
from zdbg.vm.runtime.operations.numeric import wrap_long
from zdbg.vm.stdlib.builtin import (
    Refusal,
    builtin,
    refuse_count,
)
from zdbg.vm.stdlib.strings.common import c_int, require_string
from zdbg.vm.values.zval import Zval

PHP_RAND_MAX = 0x7FFFFFFF
_WORD = 0xFFFFFFFF


def _fresh_seed() -> int:
    return int.from_bytes(outside.ask(os.urandom, 4))


def _glibc_random(seed: int) -> Iterator[int]:
    """An additive generator over 31 words, which a multiplicative one fills."""
    words = [c_int(seed) or 1]
    for _ in range(30):
        words.append(16807 * words[-1] % 2147483647)
    for step in itertools.count():
        front = (step + 3) % 31
        word = words[front] = words[front] + words[step % 31] & _WORD
        if step >= 310:
            yield word >> 1


def _mersenne_twister(seed: int) -> Iterator[int]:
    """PHP 7.0 takes the low bit from the wrong word, so this is not quite MT19937."""
    state = [seed & _WORD]
    for index in range(1, 624):
        state.append(1812433253 * (state[-1] ^ state[-1] >> 30) + index & _WORD)
    while True:
        for index in range(624):
            word = state[index]
            mixed = (word & 0x80000000 | state[index - 623] & 0x7FFFFFFF) >> 1
            word = state[index] = state[index - 227] ^ mixed ^ (0x9908B0DF if word & 1 else 0)
            word ^= word >> 11
            word ^= word << 7 & 0x9D2C5680
            word ^= word << 15 & 0xEFC60000
            yield (word ^ word >> 18) >> 1


def _combined_lcg(seed: int) -> Iterator[int]:
    """L'Ecuyer's pair of generators."""
    first, second = seed % 2147483562 + 1, seed * 69069 % 2147483398 + 1
    while True:
        first, second = first * 40014 % 2147483563, second * 40692 % 2147483399
        yield (first - second - 1) % 2147483562 + 1


class _Source:
    """A generator that seeds itself when first used, unless the script has done so."""

    def __init__(self, algorithm: Callable[[int], Iterator[int]]) -> None:
        self.algorithm = algorithm
        self.numbers: Iterator[int] | None = None

    def seed(self, seed: int | None) -> Iterator[int]:
        self.numbers = self.algorithm(_fresh_seed() if seed is None else seed)
        return self.numbers

    def next(self) -> int:
        return next(self.numbers or self.seed(None))

    def between(self, low: int, high: int) -> int:
        """Scales one number, so a wide range has gaps."""
        fraction = next(self.numbers or self.seed(None)) / 2147483648.0
        if -PHP_RAND_MAX <= low <= high <= PHP_RAND_MAX:
            return low + int((high - low + 1) * fraction)
        offset = (float(high) - low + 1.0) * fraction
        if abs(offset) < 2**63 and ZEND_LONG_MIN <= (number := low + int(offset)) <= ZEND_LONG_MAX:
            return number
        return wrap_long(low + (int(offset) if abs(offset) < 2**63 else ZEND_LONG_MIN))


_rand, _mt_rand, _lcg = _Source(_glibc_random), _Source(_mersenne_twister), _Source(_combined_lcg)

php_rand = _rand.next
php_rand_range = _rand.between


def php_combined_lcg() -> float:
    return _lcg.next() * 4.656613e-10


def _check_no_or_both_bounds(count: int) -> None:
    if count != 0 and count != 2:
        refuse_count(f"expects exactly 2 parameters, {count} given")


@builtin
def zif_srand(seed: int | None = None) -> None:
    _rand.seed(seed)


@builtin
def zif_mt_srand(seed: int | None = None) -> None:
    _mt_rand.seed(seed)


@builtin(check_count=_check_no_or_both_bounds)
def zif_rand(min: int = 0, max: int = PHP_RAND_MAX) -> int:
    return _rand.between(min, max)


@builtin(check_count=_check_no_or_both_bounds)
def zif_mt_rand(min: int = 0, max: int = PHP_RAND_MAX) -> int:
    if max < min:
        raise Refusal(f"max({max}) is smaller than min({min})")
    return _mt_rand.between(min, max)


@builtin
def zif_getrandmax() -> int:
    return PHP_RAND_MAX


@builtin
def zif_mt_getrandmax() -> int:
    return PHP_RAND_MAX


@builtin
def zif_lcg_value(*_: Zval) -> float:
    return php_combined_lcg()


@builtin
def zif_str_shuffle(str: bytes) -> bytes:
    shuffled = bytearray(str)
    for last in range(len(str) - 1, 0, -1):
        other = php_rand_range(0, last)
        shuffled[last], shuffled[other] = shuffled[other], shuffled[last]
    return bytes(shuffled)


@builtin(throws="TypeError")
def zif_random_bytes(length: int) -> bytes | None:
    if length < 1:
        zend_throw_error("Length must be greater than 0")
        return None
    require_string(1, length)
    return outside.ask(os.urandom, length)


@builtin(throws="TypeError")
def zif_random_int(min: int, max: int) -> int | None:
    if min > max:
        zend_throw_error("Minimum value must be less than or equal to the maximum value")
        return None
    # With 192 bits to spare, the remainder favours no value measurably.
    return min + int.from_bytes(outside.ask(os.urandom, 32)) % (max - min + 1)
