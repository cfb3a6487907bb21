"""`zdbg --run` as a stand-in for the `php` command."""

import json
import os
import subprocess

import pytest
from support import ZDBG, run_php, text, write_script, zdbg


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("echo 1;", 0),
        ("exit(3);", 3),
        ("exit(259);", 3),
        ("exit('text');", 0),
        ("throw new Exception;", 255),
        ("syntax error", 255),
        ("register_shutdown_function(function () { exit(7); }); missing();", 7),
    ],
)
def test_exit_status(tmp_path, code, status):
    assert zdbg("--run", write_script(tmp_path, f"<?php {code}")).returncode == status


def test_the_script_gets_its_arguments_and_environment(tmp_path):
    write_script(tmp_path, "<?php echo json_encode([$argv, $_SERVER['COLOUR'], $_ENV['COLOUR']]);")
    done = zdbg("--run", "test.php", "a b", "-d", cwd=tmp_path, env=os.environ | {"COLOUR": "red"})
    assert json.loads(done.stdout) == [["test.php", "a b", "-d"], "red", "red"]


@pytest.mark.parametrize(("name", "reason"), [("absent.php", ""), (".", " (Is a directory)")])
def test_a_script_that_cannot_be_read_gets_one_line(tmp_path, name, reason):
    done = zdbg("--run", name, cwd=tmp_path)
    assert (done.returncode, text(done, tmp_path)) == (
        1,
        f"Could not open input file: {name}{reason}\n",
    )


def test_a_closed_pipe_ends_the_script_quietly_after_its_shutdown_functions(tmp_path):
    code = """<?php register_shutdown_function(function () { fwrite(STDERR, "tidied"); });
        while (true) echo "line\\n";"""
    command = [*ZDBG, "--run", write_script(tmp_path, code)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"line\n"
        process.stdout.close()
        assert process.stderr.read() == b"tidied"
        assert process.wait() == 0


def test_includes_search_the_path_and_then_the_folder_of_the_including_file(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/first.php").write_text("<?php echo 'first '; require 'second.php';")
    (tmp_path / "lib/second.php").write_text("second ")
    code = """<?php include 'lib/first.php'; var_dump(@include './second.php');
        set_include_path('lib'); var_dump(include_once 'second.php');
        print_r(get_included_files());"""
    assert run_php(tmp_path, code).split() == [
        *["first", "second", "bool(false)", "bool(true)", "Array", "("],
        *[
            "[0]",
            "=>",
            "test.php",
            "[1]",
            "=>",
            "lib/first.php",
            "[2]",
            "=>",
            "lib/second.php",
            ")",
        ],
    ]


def test_files_can_be_put_before_and_after_the_script(tmp_path):
    (tmp_path / "rule.php").write_text("--")
    options = "-d", "auto_prepend_file=rule.php", "-d", "auto_append_file=rule.php"
    assert run_php(tmp_path, "script", *options) == "--script--"


def test_errors_can_be_logged_to_a_file(tmp_path):
    options = "-d", "log_errors=On", "-d", "error_log=log", "-d", "display_errors=Off"
    assert run_php(tmp_path, "<?php strlen(); error_log('mine');", *options) == ""
    warning, mine = (tmp_path / "log").read_text().splitlines()
    assert " UTC] PHP Warning:  strlen() expects exactly 1 parameter" in warning
    assert mine.endswith(" UTC] mine")


@pytest.mark.parametrize(
    ("code", "note"),
    [
        (
            "curl_init();",
            "curl_init() is part of PHP's curl extension, but zdbg does not provide it",
        ),
        ("new pdo;", "PDO is part of PHP's PDO extension, but zdbg does not provide it"),
        (
            "namespace A; str_contains('', '');",
            "str_contains() needs PHP 8.0; zdbg runs the PHP 7.0 engine and does not provide it",
        ),
        ("my_own();", None),
        ("new App\\Directory;", None),
    ],
)
def test_only_a_name_of_real_php_gets_a_note(tmp_path, code, note):
    lines = run_php(tmp_path, f"<?php {code}").splitlines()
    assert [line for line in lines if line.startswith("note: ")] == (
        [f"note: {note}"] if note else []
    )
    assert any(line.startswith("Fatal error: Uncaught Error: ") for line in lines)


TRACED = "<?php\n$a = [1];\n$b = &$a;\n"


def test_the_json_trace_has_a_line_for_each_opline(tmp_path):
    run_php(tmp_path, TRACED, "--trace", "trace", "--json")
    first, *_, last = map(json.loads, (tmp_path / "trace").read_text().splitlines())
    assert first == {"handler": "ZEND_ASSIGN_SPEC_CV_CONST_HANDLER", "lineno": 2, "cvs": {}}
    reference = {"type_info": 1034, "refcount": 2, "val": {"type_info": 7175, "refcount": 1}}
    assert last["cvs"] == {"a": reference, "b": reference}


def test_the_readable_trace(tmp_path):
    run_php(tmp_path, TRACED, "--trace", "trace")
    assert (tmp_path / "trace").read_text().splitlines()[-1].split() == [
        "test.php:3",
        "ZEND_RETURN_SPEC_CONST_HANDLER",
        "$a=ref(rc=2)->array(rc=1)",
        "$b=ref(rc=2)->array(rc=1)",
    ]


def test_a_caught_error_gets_no_note(tmp_path):
    assert (
        run_php(tmp_path, "<?php try { curl_init(); } catch (Error $e) { echo 'none'; }") == "none"
    )


def test_a_directory_is_read_in_the_systems_order(tmp_path):
    (folder := tmp_path / "listed").mkdir()
    for number in range(40):
        (folder / f"file{number}").touch()
    code = """<?php $handle = opendir('listed'); readdir($handle); rewinddir($handle);
    while (($name = readdir($handle)) !== false) echo "$name\\n";
    echo implode("\\n", scandir('listed', SCANDIR_SORT_NONE)), "\\n";"""
    assert run_php(tmp_path, code) == subprocess.check_output(["ls", "-f", folder], text=True) * 2
