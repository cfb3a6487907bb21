"""The cache, the init file and the history: where they are, and who else can get at them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import write_script, zdbg

ENTRY = "from zdbg.cache import cached; print(cached({!r}, 'v', lambda: {!r}))"
HISTORY = "from zdbg.ui.history import History; history = History();"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def python(code, cwd=None):
    return subprocess.check_output([sys.executable, "-c", code], cwd=cwd, text=True).strip()


def entry(name, value, before=""):
    """What the cache gives for a name, if building it gives the value."""
    return python(before + ENTRY.format(name, value))


def plant_folders(folder):
    for path in ("zdbg", ".cache/zdbg", ".config/zdbg", ".local/state/zdbg"):
        (folder / path).mkdir(parents=True)
        (folder / path / "init").write_text("echo planted\\n\n")
    write_script(folder, "<?php echo strrev('nar');")
    return set(folder.rglob("*"))


@pytest.mark.parametrize("name", ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HOME"])
@pytest.mark.parametrize("where", ["shell", "debugger"])
def test_a_relative_folder_is_never_used(tmp_path, name, where):
    planted = plant_folders(tmp_path)
    env = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    if where == "shell":
        env[name], commands = ".", []
    else:
        commands = ["-ex", f"set environment {name}=."]
    done = zdbg("-batch", *commands, "-ex", "run", "test.php", cwd=tmp_path, env=env)
    assert b"ran" in done.stdout and b"planted" not in done.stdout
    assert set(tmp_path.rglob("*")) == planted


def test_a_relative_folder_gets_no_history(home, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "state")
    python(HISTORY + "history.add('p 1')", cwd=home)
    assert (home / ".local/state/zdbg/history").read_text() == "p 1\n"
    assert not (home / "state").exists()


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_the_places_are_the_same_on_every_system(home, platform):
    code = f"""import sys, tempfile; sys.platform = {platform!r}
from zdbg.folders import user_folder
print(*map(user_folder, ("cache", "config", "state")))"""
    places = (".cache", ".config", ".local/state")
    assert python(code).split() == [f"{home}/{place}/zdbg" for place in places]


@pytest.mark.parametrize("existing", [False, True])
def test_the_folders_are_private(home, existing):
    folders = [home / ".cache/zdbg", home / ".local/state/zdbg"]
    for folder in folders * existing:
        folder.mkdir(parents=True)
        folder.chmod(0o777)
    entry("a", 1, f"import os; os.umask(0); {HISTORY} history.add('p 1');")
    paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    assert len(paths) == 5
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("pattern", [".cache/zdbg", ".cache/zdbg/*/a"])
def test_another_users_cache_is_not_read(home, pattern):
    entry("a", 1)
    os.chown(next(home.glob(pattern)), 12345, -1)
    assert entry("a", 2) == "2"


def test_an_entry_is_tied_to_its_name_and_to_the_bytecode(home):
    assert [entry("a", 1), entry("a", 2)] == ["1", "1"]
    (path,) = home.glob(".cache/zdbg/*/a")
    path.with_name("b").write_bytes(path.read_bytes())
    assert entry("b", 3) == "3"
    assert entry("a", 4, "import importlib.util; importlib.util.MAGIC_NUMBER = b'next';") == "4"


def test_a_warm_start_does_not_import_platformdirs(home):
    entry("a", 1)
    assert python("import sys, zdbg.cache; print('platformdirs' in sys.modules)") == "False"


def saved_history(lines):
    path = Path(os.environ["XDG_STATE_HOME"], "zdbg", "history")
    path.parent.mkdir(parents=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def test_a_huge_line_erases_no_history():
    saved_history(["p 1", "p 2"])
    python(HISTORY + "history.add('p ' + '3' * 600_000)")
    for _ in range(2):
        lengths = python(HISTORY + "print(*map(len, history.lines))")
        assert lengths == "3 3 600002"


def test_a_long_history_is_cut_to_its_latest_lines():
    lines = [f"p {number}" for number in range(2500)]
    path = saved_history(lines)
    assert python(HISTORY + "print(history.lines)") == str(lines[-1000:])
    assert path.read_text().splitlines() == lines[-1000:]
