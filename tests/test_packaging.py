"""What an installation depends on. .ci/installs tries the wheel and the sdist themselves."""

import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ALLOWED = {it.name: it.specifier for it in map(Requirement, PROJECT["dependencies"])}


def test_nothing_is_a_symbolic_link():
    """A checkout on Windows, or from a zip file, has a small text file in a link's place."""
    folders = ("zdbg", "samples", "tests", "docs")
    paths = [*ROOT.glob("[!.]*"), *(path for name in folders for path in (ROOT / name).rglob("*"))]
    assert ROOT / "samples/val.php" in paths
    assert [path for path in paths if path.is_symlink()] == []


@pytest.mark.parametrize("name", ["lark", "pcre2", "textual"])
def test_a_library_whose_internals_are_used_is_held_to_the_tested_series(name):
    major, minor = map(int, version(name).split(".")[:2])
    assert version(name) in ALLOWED[name]
    assert f"{major}.{minor + 1}" not in ALLOWED[name]
    assert f"{major}.{minor - 1}.99" not in ALLOWED[name]


def test_the_pcre2_that_leaks_is_refused():
    assert "0.7.0" not in ALLOWED["pcre2"]
