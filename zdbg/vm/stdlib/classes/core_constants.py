"""The constants that describe the PHP build: 7.0.12 on x86-64 Linux, on any host."""

from __future__ import annotations

import os
import sys

from zdbg.vm.constants import ZEND_LONG_MAX, ZEND_LONG_MIN
from zdbg.vm.stdlib.builtin import BoolConstant, IntConstant, StringConstant

PHP_VERSION: StringConstant = b"7.0.12"
PHP_MAJOR_VERSION: IntConstant = 7
PHP_MINOR_VERSION: IntConstant = 0
PHP_RELEASE_VERSION: IntConstant = 12
PHP_EXTRA_VERSION: StringConstant = b""
PHP_VERSION_ID: IntConstant = 70012
PHP_ZTS: IntConstant = 0
PHP_DEBUG: IntConstant = 1
ZEND_THREAD_SAFE: BoolConstant = False
ZEND_DEBUG_BUILD: BoolConstant = True
PHP_OS: StringConstant = b"Linux"
PHP_SAPI: StringConstant = b"cli"
PHP_BINARY: StringConstant = os.fsencode(os.path.realpath(sys.argv[0]))
PHP_SHLIB_SUFFIX: StringConstant = b"so"
DEFAULT_INCLUDE_PATH: StringConstant = b".:"
PHP_EOL: StringConstant = b"\n"
PHP_MAXPATHLEN: IntConstant = 4096
PHP_INT_MAX: IntConstant = ZEND_LONG_MAX
PHP_INT_MIN: IntConstant = ZEND_LONG_MIN
PHP_INT_SIZE: IntConstant = 8
DIRECTORY_SEPARATOR: StringConstant = b"/"
PATH_SEPARATOR: StringConstant = b":"
DEBUG_BACKTRACE_PROVIDE_OBJECT: IntConstant = 1
DEBUG_BACKTRACE_IGNORE_ARGS: IntConstant = 2
