"""Compile errors. In `errors.txt` each line of code is followed by what PHP 7.0.12 says of it."""

from pathlib import Path

import pytest
from support import run_php, text, write_script, zdbg

LINES = (Path(__file__).parent / "errors.txt").read_text().splitlines()
ERRORS = list(zip(LINES[::3], LINES[1::3], strict=True))
BOM = b"\xef\xbb\xbf"


@pytest.mark.parametrize(("code", "message"), ERRORS)
def test_the_message_is_phps(tmp_path, code, message):
    done = zdbg("--dump", write_script(tmp_path, f"<?php\n{code}"))
    assert text(done, tmp_path) == f"\nFatal error: {message} in test.php on line 2\n"
    assert done.returncode == 255


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (BOM + b"<?php namespace A;", "byte order mark"),
        (BOM + b"<?php declare(strict_types=1);", "byte order mark"),
        (b"\n<?php namespace A;", "blank space before `<?php`"),
        (b"<?php echo $object::class;", "need PHP 8.0"),
        (b"<?php function f($a = new A) {}", "need PHP 8.1"),
        (b"<?php function f(): false {}", "need PHP 8.2"),
        (b"<?php function f(): iterable { yield; }", "need PHP 7.1"),
        (b"<?php $f = fn($x) => 1;", "need PHP 7.4"),
    ],
)
def test_a_note_names_a_hidden_cause(tmp_path, code, cause):
    error, note = run_php(tmp_path, code).strip().splitlines()
    assert note.startswith("note: ") and cause in note
    assert error.startswith(("Fatal error: ", "Parse error: "))


def test_a_parse_error_that_is_caught_gets_no_note(tmp_path):
    code = "<?php try { eval('fn() => 1;'); } catch (ParseError $e) { echo 'too new'; }"
    assert run_php(tmp_path, code) == "too new"


def test_a_visible_cause_gets_no_note(tmp_path):
    (error,) = run_php(tmp_path, "<?php echo 1; namespace A;").strip().splitlines()
    assert error.startswith("Fatal error: Namespace declaration")


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_shebang_counts_as_a_line_and_is_no_output(tmp_path, newline):
    code = b"<?php namespace A; echo __LINE__, ' ', __COMPILER_HALT_OFFSET__; __halt_compiler();"
    script = b"#!/usr/bin/php" + newline + code
    assert run_php(tmp_path, script) == f"2 {len(script)}"
