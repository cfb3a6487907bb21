"""Files, input and output under time travel."""

import hashlib
import os
import subprocess
import zlib

import pytest
from support import debug, run_php

REFUSED = "[answered N; input not from terminal]\nNot confirmed.\n"
CHANGE = "php $unused = 1"
LINES = """<?php
$a = [];
while (($line = fgets(STDIN)) !== false) $a[] = $line;
echo count($a), " lines\\n"; fwrite(STDERR, "warned\\n");
$end = 1;
"""


def sparse(path, megabytes):
    with open(path, "wb") as file:
        file.truncate(megabytes << 20)


# An open file stays that file


def test_a_large_file_that_is_unlinked_can_still_be_read(tmp_path):
    sparse(tmp_path / "big", 20)
    code = """<?php
    $in = fopen('big', 'r'); unlink('big'); $out = fopen('big', 'w');
    $n = 0;
    while ($piece = fread($in, 1 << 20)) fwrite($out, $piece);"""
    debug(tmp_path, code, "tbreak 3", "run", "reverse-stepi", "continue")
    assert (tmp_path / "big").stat().st_size == 20 << 20


def test_a_write_goes_to_the_file_that_was_opened(tmp_path):
    code = "<?php\n$f = fopen('log', 'w'); fwrite($f, 'one ');\n$x = 1;\nfwrite($f, 'two');"
    rotate = "shell mv log log.1; printf other > log"
    debug(tmp_path, code, "tbreak 4", "run", rotate, "reverse-next", "continue")
    assert [(tmp_path / name).read_text() for name in ("log", "log.1")] == ["other", "one two"]


def test_a_file_that_is_renamed_to_itself_takes_writes(tmp_path):
    code = "<?php $f = fopen('a', 'w'); rename('a', './a'); fwrite($f, 'kept'); readfile('a');"
    assert run_php(tmp_path, code) == "kept"


def test_an_open_directory_stays_that_directory(tmp_path):
    code = """<?php mkdir('d'); $d = opendir('d'); rename('d', 'e'); mkdir('d'); touch('e/inside');
    rewinddir($d);
    while ($name = readdir($d)) echo "$name ";"""
    shown = debug(tmp_path, code, "tbreak 2", "run", "reverse-stepi", "continue")
    assert sorted(shown[-1].partition("[")[0].split()) == [".", "..", "inside"]


def test_hundreds_of_open_files_go_back(tmp_path):
    code = """<?php
    for ($i = 0; $i < 210; $i++) { $f[] = fopen('a', 'w+'); unlink('a'); fwrite($f[$i], $i); }
    $sum = 0;
    foreach ($f as $file) $sum += stream_get_contents($file, -1, 0);
    echo $sum;"""
    shown = debug(tmp_path, code, "tbreak 4", "run", "reverse-next", "continue")
    assert shown[-1].startswith(f"{sum(range(210))}[")


READ_AND_CLOSE = """<?php
$f = fopen('data', 'r');
echo fread($f, 99), "\\n"; fclose($f);
for ($i = 0; $i < %d; $i++) fclose(fopen(__FILE__, 'r'));
"""
REPLACE = "shell echo new > other; mv other data"


@pytest.mark.parametrize(("others", "meanwhile"), [(0, REPLACE), (100, "echo")])
def test_a_new_future_has_the_files_that_the_old_one_closed(tmp_path, others, meanwhile):
    (tmp_path / "data").write_text("old")
    commands = "run", meanwhile, "tbreak 3", "rc", CHANGE, "continue"
    assert debug(tmp_path, READ_AND_CLOSE % others, *commands)[-1].startswith("old\n")


def test_a_new_future_is_refused_if_an_open_file_cannot_be_had_again(tmp_path):
    (tmp_path / "data").write_text("old")
    shown = debug(tmp_path, READ_AND_CLOSE % 100, "run", REPLACE, "tbreak 3", "rc", CHANGE)
    assert "Cannot change the run here: the script has data open" in shown[-1]


def test_checkpoints_do_not_keep_a_pipe_from_ending(client, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    zdbg = client("<?php\n$f = fopen('pipe', 'w');\n$a = 1;\nfwrite($f, 'x'); fclose($f);\n$a = 2;")
    with subprocess.Popen(["cat", "pipe"], cwd=tmp_path, stdout=subprocess.PIPE) as reader:
        zdbg("tbreak 3", "tbreak 5", "run", CHANGE, "next", "reverse-stepi", "continue")
        assert reader.communicate(timeout=60)[0] == b"x"


@pytest.mark.parametrize("opening", ["tmpfile()", "fopen('php://temp', 'w+')"])
def test_a_large_temporary_file_goes_back_with_the_script(tmp_path, opening):
    code = f"""<?php $f = {opening};
    function fill($f, $c) {{ rewind($f); for ($i = 40; $i--;) fwrite($f, str_repeat($c, 1e6)); }}
    fill($f, 'a'); $again = true;
    if ($again) fill($f, 'b');
    rewind($f); while ($piece = fread($f, 1e6)) echo count_chars($piece, 3);"""
    shown = debug(tmp_path, code, "run", "tbreak 4", "rc", "php $again = false", "continue")
    assert shown[0].startswith("b" * 40 + "[") and shown[-1].startswith("a" * 40 + "[")


def test_a_temporary_file_has_no_limit_of_its_own(tmp_path):
    code = "<?php $f = tmpfile(); fseek($f, 3 << 30); echo fwrite($f, 'end'), ' ', ftell($f);"
    assert run_php(tmp_path, code) == f"3 {(3 << 30) + 3}"


# A new future


@pytest.mark.parametrize(
    ("statement", "effect"),
    [
        ("file_put_contents('a', 'x', FILE_APPEND)", "write to a"),
        ("rename('a', 'b')", "rename a to b"),
        ("unlink('a')", "delete a"),
        ("copy('a', 'b')", "write to b"),
        ("mkdir('d')", "make the directory d"),
        ("error_log('x', 3, 'a')", "write to a"),
    ],
)
def test_a_change_that_would_repeat_something_is_refused(tmp_path, statement, effect):
    (tmp_path / "a").write_text("precious")
    code = f"<?php\n$n = 1;\n{statement};\necho $n;"
    changes = "php $n = 2", "set var $n.value.lval = 2"
    shown = debug(tmp_path, code, "tbreak 4", "run", "reverse-next", *changes, "continue")
    assert all(f"\n  {effect}\n" in said and said.endswith(REFUSED) for said in shown[3:5])
    assert shown[-1].startswith("1[")


def test_input_that_was_used_up_is_asked_about(client):
    zdbg = client("<?php\n$a = 1;\n$line = fgets(STDIN);\necho $line;")
    zdbg("tbreak 4")
    zdbg.send("run")
    zdbg("typed", "reverse-next")
    assert "\n  read from standard input\n" in zdbg(CHANGE)
    assert "typed\n" in zdbg("continue")


def test_undoing_a_change_does_not_repeat_the_write_that_followed_it(tmp_path):
    code = "<?php\nfile_put_contents('a', 'x', FILE_APPEND);\n$end = 1;"
    commands = "tbreak zif_file_put_contents", "run", CHANGE, "finish", "record goto 1", "continue"
    assert debug(tmp_path, code, *commands)[-2].endswith(REFUSED)
    assert (tmp_path / "a").read_text() == "x"


@pytest.mark.parametrize("outputs", [">> out 2> err", ">> out 2>> out"])
def test_redirected_input_and_output_go_back(tmp_path, outputs):
    (tmp_path / "in").write_text("1\n2\n3\n")
    (tmp_path / "out").write_text("before\n")
    moving = "shell mv in in.1; mv out out.1"
    commands = "tbreak 5", f"run < in {outputs}", moving, "record goto 2", CHANGE, "continue"
    assert "a new future starts" in debug(tmp_path, LINES, *commands)[-2]
    written = (tmp_path / name for name in ("out.1", "err"))
    assert "".join(it.read_text() for it in written if it.exists()) == "before\n3 lines\nwarned\n"


def test_redirected_output_is_not_cut_if_someone_else_has_added_to_it(tmp_path):
    commands = "tbreak 5", "run < /dev/null > out", "shell echo theirs >> out", "record goto 2"
    assert "\n  write to out\n" in debug(tmp_path, LINES, *commands, CHANGE)[-1]
    assert (tmp_path / "out").read_text() == "0 lines\ntheirs\n"


# Much data


@pytest.mark.parametrize(
    "reading",
    [
        "for ($i = 0; $i < 26; $i++) $n = strlen(file_get_contents('big', false, null, 0, 3e7));",
        "$f = fopen('big', 'r'); while (!feof($f)) $n = strlen(fread($f, 1 << 20));",
        "file_put_contents('php://output', fopen('big', 'r'));",
    ],
)
def test_the_history_is_bounded_while_a_script_reads(client, tmp_path, reading):
    sparse(tmp_path / "big", 800)
    zdbg = client(f"<?php\n{reading}\n$a = 1;\n$a = 2;")
    zdbg("tbreak 4", "run > /dev/null")
    resident = subprocess.check_output(["ps", "-o", "rss=", *map(str, zdbg.processes())])
    assert max(map(int, resident.split())) < 600 << 10
    assert zdbg.position("Lowest") > 1
    assert zdbg.lines("reverse-next") == [3]
    assert "exited normally" in zdbg("continue")


def test_files_are_hashed_and_copied_in_pieces(tmp_path):
    content = bytes(range(251)) * 40_000
    (tmp_path / "big").write_bytes(content)
    code = """<?php ini_set('memory_limit', '4M'); copy('big', 'copy');
    echo md5_file('copy'), ' ', sha1_file('big'), ' ', hash_file('adler32', 'big'), ' ';"""
    hashes = hashlib.md5(content).hexdigest(), hashlib.sha1(content).hexdigest()
    expected = f"{' '.join(hashes)} {zlib.adler32(content):08x} "
    assert run_php(tmp_path, code) == expected
    assert debug(tmp_path, code, "run")[0].startswith(expected)


def test_set_args_does_not_change_the_past(tmp_path):
    code = "<?php\n$a = 1;\necho $argv[1];"
    commands = "tbreak 3", "run old > out", "set args new > other", "record goto begin", "continue"
    debug(tmp_path, code, *commands)
    assert (tmp_path / "out").read_text() == "old"


def test_input_redirected_from_a_pipe_cannot_go_back(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen("echo line > pipe", shell=True, cwd=tmp_path):
        shown = debug(tmp_path, LINES, "tbreak 5", "run < pipe", "record goto 2", CHANGE)
    assert shown[1].startswith("1 lines") and "  read from standard input\n" in shown[-1]


def test_php_still_prints_after_the_script_has_rerouted_its_output(tmp_path):
    code = """<?php fclose(STDOUT); $log = fopen('log', 'w'); echo 'one ';
    echo 'two';
    $done = true;"""
    commands = ["break 3", "run", "php echo 'mine'", "reverse-next", "delete", "continue"]
    assert "mine" in debug(tmp_path, code, *commands)[2]
    assert (tmp_path / "log").read_text() == "one two"
