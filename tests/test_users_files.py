"""Scripts as editors save them, files that are no scripts, and a home folder in a bad state."""

import os
import subprocess
from itertools import cycle

import pytest
from support import SAMPLES, ZDBG, debug, run_php, text, write_script, zdbg

BOM = b"\xef\xbb\xbf"
CLEAN = b'<?php\n$a = "hi";\necho $a, __LINE__;\n'
LISTED = ["<?php", '$a = "hi";', "echo $a, __LINE__;"]
#: A script, what PHP prints for it, and its lines as they are shown. The last line is the echo.
SAVED = {
    "CRLF": (CLEAN.replace(b"\n", b"\r\n"), b"hi3", LISTED),
    "CR": (CLEAN.replace(b"\n", b"\r"), b"hi3", LISTED),
    "BOM": (BOM + CLEAN, BOM + b"hi3", LISTED),
    "shebang": (b"#!/usr/bin/env php\r\n" + CLEAN, b"hi4", ["#!/usr/bin/env php", *LISTED]),
    "capitals": (CLEAN.replace(b"php", b"PHP"), b"hi3", ["<?PHP", *LISTED[1:]]),
    "short tag": (CLEAN.replace(b"php", b""), b"hi3", ["<?", *LISTED[1:]]),
    "no final newline": (CLEAN.rstrip(), b"hi3", LISTED),
    "GBK": (
        CLEAN.replace(b"hi", "中文".encode("gbk")),
        b"\xd6\xd0\xce\xc43",
        ["<?php", r'$a = "\xd6\xd0\xce\xc4";', LISTED[2]],
    ),
    # 0x85 and a form feed end a line for Python's str.splitlines, but not for PHP.
    "Latin-1": (
        CLEAN.replace(b"hi", b"caf\xe9\x85\f"),
        b"caf\xe9\x85\f3",
        ["<?php", r'$a = "caf\xe9\x85^L";', LISTED[2]],
    ),
}
NAMES = ["my script.php", "a [1] (copy).php", "中文 测试.php", "it's, 100%.php", "an if (x:1).php"]
VAL_SESSION = [
    *("-batch", "-ex", "b ZEND_ECHO_SPEC_CV_HANDLER", "-ex", "r", "-ex", "n"),
    *("-ex", "p z->value.lval", str(SAMPLES / "val.php")),
]


def decoded(output):
    return output.decode(errors="surrogateescape")


@pytest.mark.parametrize(("code", "output", "lines"), SAVED.values(), ids=SAVED)
def test_a_script_runs_stops_and_lists_however_it_was_saved(tmp_path, code, output, lines):
    assert run_php(tmp_path, code) == decoded(output)
    last = len(lines)
    listed, _, stopped, _, in_engine, ended = debug(
        tmp_path, code, "list", f"b {last}", "r", "b ZEND_ECHO", "c", "c"
    )
    assert listed == "".join(f"{number}\t{line}\n" for number, line in enumerate(lines, 1))
    assert f"at test.php:{last}\n{last}\t{lines[-1]}\n" in stopped
    assert f"=> test.php:{last}  {lines[-1]}\n" in in_engine
    assert in_engine.startswith(decoded(output.removeprefix(BOM)[:-1]))
    assert ended.startswith(f"{last}[Inferior 1")


@pytest.mark.parametrize("name", NAMES)
def test_any_path_can_be_run_and_named_in_commands(tmp_path, name):
    script = tmp_path / "新 文件夹 [x]" / name
    script.parent.mkdir()
    script.write_bytes(CLEAN + b"echo __FILE__;")
    assert zdbg("--run", script).stdout == b"hi3" + bytes(script.resolve())
    *_, stopped, listed, _, in_engine, _, last = debug(
        tmp_path,
        "",
        f'file "{script}"',
        f'tbreak "{name}":3 if 1',
        "save breakpoints saved",
        "delete",
        "source saved",
        "run",
        f'list "{name}":1,1',
        "tbreak ZEND_ECHO",
        "continue",
        f'tbreak "{name}:4"',
        "continue",
    )
    assert stopped.endswith(f"at {name}:3\n3\t{LISTED[2]}\n")
    assert listed == "1\t<?php\n"
    assert f"=> {name}:3  {LISTED[2]}\n" in in_engine
    assert last.endswith(f"at {name}:4\n4\techo __FILE__;\n")


def test_the_debugger_too_names_a_bom_before_a_namespace(tmp_path):
    (printed,) = debug(tmp_path, BOM + b"<?php\nnamespace A;\n", "run")
    assert "has to be the very first statement" in printed
    assert "note: the file starts with a UTF-8 byte order mark (BOM)" in printed


@pytest.mark.parametrize("mode", [["--run"], ["--dump"], ["-batch"], ["-batch", "-x"]], ids=str)
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.mkdir(), "Is a directory"),
        (lambda path: path.symlink_to(path.name), "Too many levels of symbolic links"),
        (lambda path: path.write_bytes(b"\x7fELF\0\0\x1b[2J\n\n"), "file format not recognized"),
        (lambda path: path.write_text("<?php echo 1;\n", "utf-16"), "saved as UTF-16"),
        (lambda path: None, "wrong.php"),
        pytest.param(
            lambda path: path.touch(0),
            "Permission denied",
            marks=pytest.mark.skipif(os.geteuid() == 0, reason="root can read any file"),
        ),
    ],
    ids=["folder", "loop", "binary", "UTF-16", "missing", "unreadable"],
)
def test_a_wrong_file_gets_one_line(tmp_path, mode, make, cause):
    make(tmp_path / "wrong.php")
    done = zdbg(*mode, "wrong.php", cwd=tmp_path)
    (line,) = text(done, tmp_path).splitlines()
    assert "wrong.php" in line and cause in line
    assert done.returncode == 1


def test_binary_data_after_the_opening_tag_is_still_a_script(tmp_path):
    assert run_php(tmp_path, b"<?php echo 'ran'; __halt_compiler();\0\xff\0") == "ran"


def start_with_home(home):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return subprocess.Popen(
        [*ZDBG, *VAL_SESSION],
        env=variables | {"HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def assert_works(process):
    printed, _ = process.communicate(timeout=120)
    assert process.returncode == 0 and b"\n$1 = 10\n" in printed, printed


def test_a_home_that_cannot_be_written(tmp_path):
    """Below a file not even root can write."""
    assert_works(start_with_home(write_script(tmp_path, "") / "home"))


def test_two_copies_fill_an_empty_cache_and_a_third_mends_a_damaged_one(tmp_path):
    for process in [start_with_home(tmp_path), start_with_home(tmp_path)]:
        assert_works(process)
    entries = sorted(tmp_path.glob(".cache/zdbg/*/*"))
    assert len(entries) >= 4
    damages = [
        lambda content: content[: len(content) // 2],
        lambda content: content[:-1] + bytes([content[-1] ^ 1]),
        lambda content: b"",
        lambda content: b"garbage",
    ]
    damaged = {entry: damage(entry.read_bytes()) for entry, damage in zip(entries, cycle(damages))}
    for entry, content in damaged.items():
        entry.write_bytes(content)
    assert_works(start_with_home(tmp_path))
    assert [entry.name for entry in entries if entry.read_bytes() == damaged[entry]] == []
