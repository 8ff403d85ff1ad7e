import os
import sys

import pytest
from bench import Bench

from pytest_recon.commands import main


@pytest.fixture
def bench(tmp_path, monkeypatch, provider):
    for name in list(os.environ):
        if name.startswith("RECON_") or name.endswith("_API_KEY") or name == "CI":
            monkeypatch.delenv(name)
    # Loading a project in this process replaces both of these.
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "conftest", sys.modules.get("conftest"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.chdir(tmp_path)
    with Bench(tmp_path, provider) as made:
        yield made


@pytest.fixture
def command(bench, capsys):
    """Runs `recon` in this process, and gives what it said on one line."""

    def run(*arguments, exits=0):
        capsys.readouterr()
        assert main(arguments) == exits
        return " ".join("".join(capsys.readouterr()).split())

    return run
