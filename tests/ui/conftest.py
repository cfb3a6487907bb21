import pytest
import support

from zdbg.headless import workbench


@pytest.fixture(autouse=True)
def private_surroundings(tmp_path, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("COLORFGBG", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def debugging(tmp_path):
    def open_workbench(code, size=(160, 48), name="test.php"):
        (tmp_path / name).write_bytes(code if isinstance(code, bytes) else code.encode())
        return workbench(*support.ENGINE, name, size=size)

    return open_workbench
