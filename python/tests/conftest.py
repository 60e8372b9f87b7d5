import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("MAGICOUNT", ROOT / "target" / "debug" / "magicount")).resolve()

# A shell's background job ignores Ctrl-C, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def command():
    """Runs the command line. It gives the object that `--json` prints, or else the text."""

    def run(arguments, *paths):
        words = [BINARY, *arguments.split(), *paths]
        text = subprocess.run(words, check=True, capture_output=True, text=True).stdout
        return json.loads(text) if "--json" in words else text

    return run
