"""A process that replays a run has none of its descriptors, and must not repeat its changes."""

import subprocess
import sys

# With no log yet, it records until the script reads its input, and dies there.
HOST = """
import os, pickle, sys
from zdbg.vm.hooks import hooks
from zdbg.vm.outside import outside
from zdbg.vm.sapi.cli import main

def save_and_die(size):
    with open("log", "wb") as file:
        pickle.dump(outside.log, file)
    os._exit(0)

if os.path.exists("log"):
    outside.log = pickle.load(open("log", "rb"))
else:
    outside.log, hooks.read = [], save_and_die
main(2, [b"php", b"test.php"])
"""

SCRIPT = """<?php
mkdir('work'); chdir('work'); putenv('STAGE=early');
$moved = fopen('old', 'w+'); $removed = fopen('gone', 'x+'); $nameless = tmpfile();
$streams = [$moved, $removed, $nameless];
foreach ($streams as $f) fwrite($f, 'before ');
rename('old', 'new'); unlink('gone');
file_put_contents('count', '|', FILE_APPEND);
echo microtime(), uniqid(), getmypid(), basename(tempnam('.', 't')), "\\n";
$line = fgets(STDIN);
foreach ($streams as $f) { fwrite($f, $line); echo stream_get_contents($f, -1, 0); }
echo getenv('STAGE'), file_get_contents('count'), basename(getcwd());
"""


def test_a_replay_goes_on_with_the_files_that_were_open(tmp_path):
    (tmp_path / "test.php").write_text(SCRIPT)
    recorded, replayed = [
        subprocess.check_output([sys.executable, "-c", HOST], cwd=tmp_path, input=b"after\n")
        for _ in range(2)
    ]
    assert replayed == recorded + b"before after\n" * 3 + b"early|work"
    assert (tmp_path / "work" / "new").read_text() == "before after\n"
    assert len(list((tmp_path / "work").iterdir())) == 3
