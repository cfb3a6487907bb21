"""A script that needs a later PHP gets the one on the PATH."""

import os

import pytest
from support import text, write_script, zdbg

MODERN = '<?php\n$double = fn($x) => 2 * $x;\necho $double(21), "\\n";\n'


@pytest.fixture
def session(one_php, tmp_path):
    """Runs commands on a script, with that PHP alone on the PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "php").symlink_to(one_php.path)

    def run(code, *commands, words=("test.php",), path=folder):
        write_script(tmp_path, code)
        env = {**os.environ, "PATH": str(path), "XDG_CONFIG_HOME": str(tmp_path)}
        options = [word for line in commands for word in ("-ex", line)]
        return text(zdbg("-batch", *options, *words, cwd=tmp_path, env=env), tmp_path)

    return run


@pytest.mark.parametrize(
    ("code", "need"),
    [
        ("$f = fn($x) => $x;", "arrow functions need PHP 7.4"),
        ("echo $a::class;", "::class fetches on objects need PHP 8.0"),
        ("function f($a = new A) {}", "objects in initial values need PHP 8.1"),
        ("function f(): void {}", "the type void needs PHP 7.1"),
        ("namespace N; class A { function f(mixed $a) {} }", "the type mixed needs PHP 8.0"),
        ("echo STR_CONTAINS('a', 'b');", "str_contains() needs PHP 8.0"),
        ("namespace N; function f() { array_key_last([]); }", "array_key_last() needs PHP 7.3"),
        ("$m = new WeakMap;", "WeakMap needs PHP 8.0"),
        ("class A implements Stringable {}", "Stringable needs PHP 8.0"),
    ],
)
def test_one_note_says_why(session, one_php, code, need):
    engine = f"PHP {one_php.release}, from bin/php."
    assert session(f"<?php\n{code}", "info target").splitlines() == [
        f"note: {need}, so the engine is {engine}",
        f"The engine is {engine}",
    ]


@pytest.mark.parametrize(
    "code",
    [
        "// fn($x) => str_contains($x, 'a')\necho '?->';",
        "function str_contains($a, $b) {} str_contains(1, 2);",
        "if (function_exists('hrtime')) hrtime();",
        "use Nette\\Object; function f(Object $a) {}",
        "echo match(1) 2;",
    ],
)
def test_what_only_looks_newer_stays_on_the_built_in_engine(session, code):
    assert "built-in" in session(f"<?php\n{code}", "info target").splitlines()[0]


@pytest.mark.parametrize("opening", ["file test.php", "set args test.php"])
def test_a_script_that_is_named_later_keeps_its_breakpoints(session, opening):
    shown = session(MODERN, "b ZEND_ECHO", opening, "run", "delete", "continue", words=())
    assert shown.count("note: arrow functions") == 1
    assert "Breakpoint 1, " in shown and "42\n" in shown


def test_a_second_run_may_name_a_newer_script(session, tmp_path):
    (tmp_path / "old.php").write_text("<?php echo 1;")
    assert "42\n" in session(MODERN, "start old.php", "run test.php", words=())


def test_the_init_file_has_the_last_word_and_the_error_names_the_way_out(session, tmp_path):
    (tmp_path / "zdbg").mkdir()
    (tmp_path / "zdbg" / "init").write_text("target builtin\n")
    shown = session(MODERN, "run")
    assert "so the engine is" not in shown
    assert "Parse error" in shown and "`target php`" in shown


def test_a_php_that_cannot_be_used_is_named_once(session, tmp_path):
    (tmp_path / "php").write_text("#!/bin/sh\n")
    (tmp_path / "php").chmod(0o755)
    shown = session(MODERN, "run", path=tmp_path)
    assert shown.count("but php is not PHP's command-line program.") == 1
    assert "Parse error" in shown


def test_run_and_dump_do_not_switch(session):
    assert "Parse error" in session(MODERN, words=("--run", "test.php"))
    assert "Parse error" in session(MODERN, words=("--dump", "test.php"))
