"""Which script runs, with which arguments and settings."""

import json
import random

import pytest
from support import debug, text, write_script, zdbg

from zdbg.system.command_line import CommandLine, parse_command_line

SHOW = "echo json_encode(array_merge([ini_get('precision')], $argv)), PHP_EOL;"


def runs(folder, commands, *words):
    """The precision and `$argv` of each run."""
    for name in "a.php", "b.php":
        (folder / name).write_text(f"<?php {SHOW}")
    done = zdbg(*(word for line in commands for word in ("-ex", line)), *words, cwd=folder)
    lines = text(done, folder).splitlines()
    return [" ".join(json.loads(line)) for line in lines if line.startswith('["')]


@pytest.mark.parametrize(
    ("words", "commands", "expected"),
    [
        (["a.php"], ["run b.php", "run"], ["14 a.php b.php"] * 2),
        (["a.php"], ["run ./a.php 1", "run b.php"], ["14 ./a.php 1", "14 a.php b.php"]),
        (["a.php"], ["set args b.php", "run"], ["14 a.php b.php"]),
        (["a.php"], ["run -f b.php", "run --all -d"], ["14 a.php -f b.php", "14 a.php --all -d"]),
        (["a.php"], ["file b.php", "run a.php"], ["14 b.php a.php"]),
        (["a.php"], ["run -- x", "run a.php -r x"], ["14 a.php -- x", "14 a.php -r x"]),
        (["a.php"], [f'run -r "{SHOW}" -- -x', "run 1"], ["14 - -x", "14 a.php 1"]),
        (
            ["a.php"],
            ["run -d precision=5 a.php", "run", "run a.php"],
            ["5 a.php"] * 2 + ["14 a.php"],
        ),
        ([], ["run a.php", "run b.php 1", "run 2"], ["14 a.php", "14 b.php 1", "14 b.php 2"]),
        (["-d", "precision=3"], ["run a.php", "run -ndprecision=5 b.php"], ["3 a.php", "5 b.php"]),
        (["a.php", "x", "--", "-q"], ["run"], ["14 a.php x -- -q"]),
        (["--", "a.php", "-q"], ["run"], ["14 a.php -q"]),
        (["--args", "a.php", "--", "x"], ["run"], ["14 a.php -- x"]),
        (["--args", "php", "-f", "a.php", "--", "-x"], ["run"], ["14 a.php -x"]),
        (["--args", "php", "-n", "-d", "precision=5", "a.php", "--"], ["run"], ["5 a.php --"]),
        (["--args", "php", "-r", SHOW, "x"], ["run"], ["14 - x"]),
    ],
)
def test_what_runs(tmp_path, words, commands, expected):
    assert runs(tmp_path, commands, "-nx", "-batch", *words) == expected


def test_two_dashes_reach_a_script_without_the_debugger(tmp_path):
    assert runs(tmp_path, [], "--run", "a.php", "--", "x", "--") == ["14 a.php -- x --"]


def test_code_from_the_command_line_is_debugged_like_a_file(tmp_path):
    commands = "break zif_ceil", "run -r 'echo ceil(2.5);'", "bt", "delete", "start -r 'echo 7;'"
    _, stop, frames, _, started, ended = debug(tmp_path, "<?php", *commands, "continue")
    assert "Breakpoint 1, zif_ceil (" in stop and "Command line code:1  echo ceil(2.5);" in stop
    assert "in zend_eval_string_ex (" in frames
    assert "{main} () at Command line code:1\n1\techo 7;\n" in started
    assert ended.startswith("7[Inferior")


def test_a_wrong_command_line_for_php_is_refused(tmp_path):
    write_script(tmp_path, "<?php echo 'ran';")
    for words, message in (
        (["-l", "test.php"], "does not have php's option '-l'"),
        (["-y", "test.php"], "unrecognized option '-y'"),
        (["-r"], "'-r' requires an argument"),
        (["-f", "test.php", "-r", "1;"], "only one -f or -r"),
    ):
        for options in ["-ex", f"run {' '.join(words)}"], ["-ex", "run", "--args", "php", *words]:
            printed = text(zdbg("-nx", "-batch", *options, cwd=tmp_path), tmp_path)
            assert message in printed and "ran" not in printed


def test_a_command_line_reads_back_from_its_words():
    choose = random.Random(1).choice
    words = ["--", "-", "-d", "-r", "-f", "a.php", "x=1", "=", "a b"]
    for _ in range(500):
        script, code = choose([(choose(words), None), (None, choose(words))])
        arguments = tuple(choose(words) for _ in range(choose(range(4))))
        options = tuple(choose([("-n",), ("-d", choose(words))]) for _ in range(choose(range(3))))
        command = CommandLine(script, code, arguments, options)
        assert parse_command_line(command.words()) == command
