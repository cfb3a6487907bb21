"""Random file operations with random rewinds leave what a straight run leaves."""

import os
import random

import pytest
from support import write_script, zdbg

SEEDS = range(int(os.environ.get("ZDBG_THOROUGH", "0")) * 60 + 6)
NAMES = ["a", "b", "c", "./a", "d/a", "e/a"]
MODES = ["r", "r+", "w", "w+", "a", "a+", "x+", "c+"]
LINES = 120


def operation(rng):
    f, name, other = f"$f{rng.randrange(4)}", rng.choice(NAMES), rng.choice(NAMES)
    text = f"str_repeat('{rng.randrange(1000)}\n', {rng.choice([1, 3, 5000])})".replace("\n", "|")
    return rng.choice(
        [
            *[f"{f} = fopen('{name}', '{rng.choice(MODES)}') ?: {f}"] * 4,
            *[f"fwrite({f}, {text})"] * 4,
            *[f"md5(fread({f}, {rng.choice([2, 10, 20000])}))"] * 2,
            f"{f} = {rng.choice(['tmpfile()', 'fopen(TEMP, WRITE)'])}",
            f"md5(stream_get_contents({f}, -1, 0))",
            f"fseek({f}, {rng.randrange(-5, 30)}, {rng.randrange(3)})",
            f"ftruncate({f}, {rng.choice([0, 4, 70000])})",
            f"ftell({f})",
            f"fclose({f})",
            f"file_put_contents('{name}', {text}, {rng.choice([0, 'FILE_APPEND'])})",
            f"rename('{name}', '{other}')",
            f"copy('{name}', '{other}')",
            f"unlink('{name}')",
            f"md5_file('{name}')",
            f"file_exists('{name}')",
            "fread(STDIN, 3000) === '' ? 'end' : fgets(STDIN)",
            rng.choice(["mkdir('d')", "rmdir('e')", "rename('d', 'e')"]),
        ]
    )


def random_script(rng):
    start = "<?php const TEMP = 'php://temp', WRITE = 'w+'; $f0 = $f1 = $f2 = $f3 = tmpfile();\n"
    return start + "".join(f"var_dump(@({operation(rng)}));\n" for _ in range(LINES))


def random_travels(rng):
    """A change that the script never reads must either be refused or do no harm."""
    commands = []
    for line in sorted(rng.sample(range(3, LINES), 14)):
        back = [f"reverse-stepi {rng.randint(1, 40)}", "reverse-next", "record goto begin"]
        commands += [f"tbreak {line}", "continue", rng.choices(back, [4, 4, 1])[0]]
        commands += rng.choice([[], ["php $unused = 1"], ["php $unused = 1", "reverse-stepi"]])
    return commands


def files_in(folder):
    return {
        path.relative_to(folder): path.is_dir() or path.read_bytes() for path in folder.rglob("*")
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_rewinds_leave_the_same_files_and_output(tmp_path, seed):
    rng = random.Random(seed)
    script = write_script(tmp_path, random_script(rng))
    given = "".join(f"{number}\n" for number in range(4000)).encode()
    (tmp_path / "in").write_bytes(given)
    straight, travelled = tmp_path / "straight", tmp_path / "travelled"
    straight.mkdir()
    travelled.mkdir()
    expected = zdbg("--run", script, cwd=straight, stdin=given).stdout
    commands = ["tbreak 2", "run < ../in > ../out", *random_travels(rng), "delete", "continue"]
    words = [word for command in commands for word in ("-ex", command)]
    session = zdbg("-nx", "-batch", *words, script, cwd=travelled).stdout.decode()
    assert session.count("exited normally") == 1 and "fault" not in session
    assert (tmp_path / "out").read_bytes() == expected
    assert files_in(travelled) == files_in(straight)
