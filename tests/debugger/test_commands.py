"""The command line: every command in every state, scripts, help, completion and bad input."""

import os
import random
import subprocess
import sys

import pytest
from phps import on_both_engines
from support import ROOT, debug, text, write_script, zdbg

from zdbg.debugger.commands.manual import reference
from zdbg.debugger.commands.registry import all_commands

SCRIPT = "<?php\nfunction f($x) {\n return $x + 1;\n}\n$a = [f(1), 'b'];\necho $a[0];\n"
STATES = {
    "idle": [],
    "php": ["tbreak f", "run"],
    "engine": ["tbreak ZEND_ADD", "run"],
    "exited": ["run"],
}
#: These leave zdbg, or read the lines that follow them.
APART = {"quit", "shell", "define", "document", "commands", "if", "while", "set prompt"}
FAULTS = ("Traceback", "internal fault", "has ended")


def names():
    return [command.name for command in all_commands() if command.name not in APART]


@pytest.mark.parametrize("state", STATES)
@on_both_engines
def test_every_command_answers_in_every_state(client, state):
    session = client(SCRIPT)
    expected = session("delete", *STATES[state], "bt")
    for name in names():
        printed = session(name)
        assert not any(fault in printed for fault in FAULTS), (name, printed)
        if session("bt") != expected:
            session("set logging off", "delete", "kill", "file test.php", "set trace-commands off")
            expected = session(*STATES[state], "bt")


WORDS = (
    "0 1 2 -1 3-1 1.2 99999999999999999999 $a $x $ $$ * *0 , : :: ; ' \" \\ ( ) [ ] if -l /s /x f "
    "test.php test.php:3 :3 x.py:1 hash.py:20 add_function ZEND_ECHO z on off full end begin - + "
    "é 中 \udcff \x1b[2J %s {0} execute_data < ~ . = all ²"
).split()


@on_both_engines
def test_fuzzed_command_lines_get_messages(client):
    choose, session = random.Random(1), client(SCRIPT)
    known = [name for name in names() if name not in ("rbreak", "alias", "tour")]
    for turn in range(600):
        if turn % 40 == 0:
            session(
                "set logging off", "delete", "file test.php", "set args", "tbreak ZEND_ADD", "run"
            )
        name = choose.choice(known)
        name = name[: choose.randint(4, 20)] if choose.random() < 0.1 else name
        line = choose.choice([" ", " ", ""]).join(
            [f"{name} ", *choose.sample(WORDS, choose.randint(1, 3))]
        )
        printed = session(line)
        assert not any(fault in printed for fault in FAULTS), (line, printed)


def test_the_reference_is_up_to_date():
    hint = "run: python -m zdbg.debugger.commands.manual > docs/commands.md"
    assert (ROOT / "docs/commands.md").read_text() == reference(), hint


def test_every_command_has_help():
    assert [command.name for command in all_commands() if not command.summary.endswith(".")] == []


def test_help_and_apropos(tmp_path):
    one, prefix, topic, found, unknown = debug(
        tmp_path, SCRIPT, "help n", "info", "help stack", "apropos generator", "help nothing"
    )
    assert one.startswith("next, n\nRun to the next line") and "Usage: next [N]" in one
    assert "\ninfo locals" in prefix and "\nbacktrace, bt" in topic and "finish, fin -- " in found
    assert unknown.startswith('Undefined command: "nothing".  Try "help".')


def test_abbreviations_and_pasted_prompts(tmp_path):
    *_, listed, ambiguous = debug(
        tmp_path, SCRIPT, "(gdb) tb f", "  (zdbg) dis 1", "cond 1 $x", "i b", "re"
    )
    assert " del  n " in listed and "stop only if $x" in listed
    assert ambiguous.startswith('Ambiguous command "re": ')


@pytest.mark.parametrize(
    ("start", "completed"),
    [
        ("disas", "disassemble"),
        ("info lo", "info locals"),
        ("b ZEND_ECHO_SPEC_CV", "b ZEND_ECHO_SPEC_CV_HANDLER"),
        ("b add_fun", "b add_function"),
        ("b te", "b test.php:"),
        ("source te", "source test.php"),
        ("p execute_data->opl", "p execute_data->opline"),
        ("p 1 + $x.u1.v.type_f", "p 1 + $x.u1.v.type_flags"),
        ("b f if Z_TYPE_IN", "b f if Z_TYPE_INFO"),
        ("set notes of", "set notes off"),
        ("help reverse-c", "help reverse-continue"),
    ],
)
def test_completion(tmp_path, start, completed):
    assert completed in debug(tmp_path, SCRIPT, "b f", "r", f"complete {start}")[2].splitlines()


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_an_untidy_command_file_works_like_a_clean_one(tmp_path, newline):
    lines = ["\ufeff# comment", "", "define say", "\t if $argc == 1", "  echo $arg0\\n", " else"]
    lines += [
        "echo none\\n",
        "end",
        "end  ",
        "   say \\",
        "hello",
        "(gdb) say",
        "nonsense",
        "say 3",
    ]
    (tmp_path / "commands").write_bytes(newline.join(lines).encode())
    (printed,) = debug(tmp_path, SCRIPT, "source commands")
    assert printed.startswith(
        'hello\nnone\ncommands:13: Error in sourced command file:\nUndefined command: "nonsense".'
    )


@on_both_engines
def test_loops_can_be_left_and_can_step(tmp_path):
    (tmp_path / "commands").write_text(
        "start\nset $n = 0\nwhile 1\n set $n++\n if $n == 2\n  loop_continue\n end\n"
        " if $n > 3\n  loop_break\n end\n stepi\nend\necho done\\n"
    )
    (printed,) = debug(tmp_path, SCRIPT, "source commands")
    assert printed.count("=> opline") == 2 and printed.endswith("done\n")


def test_logging(tmp_path):
    debug(
        tmp_path, SCRIPT, "set logging file log", "set logging on", "p 5", "set logging off", "p 6"
    )
    assert "$1 = 5" in (log := (tmp_path / "log").read_text()) and "$2" not in log


def test_the_init_file_is_read_from_the_configuration_folder_only(tmp_path):
    init = tmp_path / "config/zdbg/init"
    init.parent.mkdir(parents=True)
    init.write_text("echo mine\\n")
    for name in (".gdbinit", ".zdbginit", "init"):
        (tmp_path / name).write_text("echo theirs\\n")
    env = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path / "config")}
    assert zdbg("-batch", cwd=tmp_path, env=env).stdout == b"mine\n"
    assert zdbg("-batch", "-nx", cwd=tmp_path, env=env).stdout == b""


def test_batch_goes_on_after_an_error_and_its_status_is_the_last_commands(tmp_path):
    done = zdbg("-batch", "-ex", "nonsense", "-ex", "p 1", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, b"$1 = 1")
    assert zdbg("-batch", "-ex", "run", cwd=tmp_path).returncode == 1
    assert zdbg("-batch", "-ex", "quit 3", "-ex", "p 1", cwd=tmp_path).returncode == 3


@on_both_engines
def test_arguments_input_and_redirection(tmp_path):
    write_script(tmp_path, "<?php echo implode('|', $argv), ':', fgets(STDIN);")
    (tmp_path / "in").write_text("filed\n")
    runs = ["-ex", "run", "-ex", "run test.php 'a b' c < in > out"]
    done = zdbg("-batch", *runs, "--args", "test.php", "-x", cwd=tmp_path, stdin=b"piped\n")
    assert done.stdout.startswith(b"test.php|-x:piped\n[Inferior")
    assert (tmp_path / "out").read_text() == "test.php|a b|c:filed\n"


@on_both_engines
def test_piped_commands_name_the_script_with_run(tmp_path):
    write_script(tmp_path, "<?php\n$a = 10;\necho $a;\n")
    lines = b"b ZEND_ECHO_SPEC_CV_HANDLER\r\nr test.php\nn\np z->value.lval\nc"
    done = zdbg(cwd=tmp_path, stdin=lines)
    assert done.returncode == 0 and b"$1 = 10\n" in done.stdout and b"10[Inferior" in done.stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing.php", "missing.php: No such file or directory."),
        (".", ".: Is a directory."),
        ("binary", '"binary": not a PHP script: file format not recognized'),
    ],
)
def test_a_file_that_cannot_be_debugged_gets_one_line(tmp_path, name, message):
    (tmp_path / "binary").write_bytes(b"\x7fELF\0\0")
    assert (
        text(zdbg("-batch", "-ex", "p 1", name, cwd=tmp_path), tmp_path) == f"{message}\n$1 = 1\n"
    )


def test_a_parse_error_is_reported_and_the_debugger_goes_on(client):
    session = client("<?php\necho (;\n")
    assert "Parse error: syntax error" in session("start")
    assert "syntax error" in session("disassemble")


def test_source_lines_carry_no_escape_sequences(tmp_path):
    (listed,) = debug(tmp_path, b"\xef\xbb\xbf<?php\r\n// \x1b[2J \xe4\xb8\xad \xff\r\n", "list")
    assert listed == "1\t<?php\n2\t// ^[[2J 中 \\xff\n"


@pytest.mark.parametrize("words", [["--nonsense"], ["-ex"], ["--run"], ["--json", "a.php"]])
def test_a_wrong_command_line_gets_a_message(words):
    done = zdbg(*words)
    assert done.returncode == 2 and done.stdout.startswith(b"zdbg: ")


def test_habits_from_debugging_the_php_binary(tmp_path):
    write_script(tmp_path, "<?php echo getenv('A'), $argc, PHP_EOL;")
    commands = ["run", "set env A = b", "run -n -f test.php 1 2", "unset env A", "run"]
    words = [word for line in commands for word in ("-ex", line)]
    done = zdbg("-batch", *words, "--args", "sapi/cli/php", "test.php", cwd=tmp_path)
    assert done.stdout.splitlines()[::2] == [b"1", b"b3", b"3"]


def test_a_system_without_fork_is_told_so_in_one_line():
    code = "import os; del os.fork; from zdbg.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert done.stderr == b"zdbg: native Windows is not supported; run zdbg under WSL.\n"
