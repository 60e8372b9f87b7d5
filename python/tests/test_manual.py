"""The examples in the manual and in the docstrings."""

import doctest
import re
from importlib import metadata, resources
from pathlib import Path

import pytest

import magicount


# Some examples stop by time, so on a slow machine they may be too short to be reliable.
@pytest.mark.filterwarnings("ignore::magicount.MagicountWarning")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs(root, page, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    blocks = re.findall(
        r"^```python\n(.*?)^```", (root / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert blocks
    exec("".join(blocks), {})  # noqa: S102


@pytest.mark.parametrize("module", [magicount, magicount._api])
def test_the_docstrings_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > 0 and failed == 0


def test_the_installed_package_is_tested_and_is_typed(root):
    assert not Path(magicount.__file__).is_relative_to(root / "python")
    assert resources.files(magicount).joinpath("py.typed").is_file()


def test_the_wheel_carries_the_licence(root):
    licence = (root / "LICENSE").read_text()
    assert metadata.distribution("magicount").read_text("licenses/LICENSE") == licence
