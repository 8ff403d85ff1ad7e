"""The entry point. Every pytest run loads it, so all else waits for a project with suites."""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .options import add_options, given_options

if TYPE_CHECKING:
    from .pytest_layer.fixture import Recon
    from .suite.suite import Suite


class Hooks:
    @staticmethod
    @pytest.hookspec
    def pytest_recon_suites() -> "list[Suite] | None":
        """The project's suites. Implement it in the root conftest.py."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(Hooks)
    # pytest would rewrite the asserts of our whole package, on every run that keeps no bytecode.
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard(__package__)


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser.getgroup("recon", "field-by-field scoring of labelled packets").addoption)


def pytest_configure(config: pytest.Config) -> None:
    root = _project_root(config)
    if root is not None:
        from .pytest_layer.start import start

        start(config, root)
    elif given_options(config.option) and not config.option.help:
        cure = "Define pytest_recon_suites() in the root conftest.py, or run `recon init`."
        for folder in config.rootpath.parents:
            conftest = folder / "conftest.py"
            if conftest.is_file() and b"pytest_recon_suites" in conftest.read_bytes():
                cure = f"Run from {folder}, or mark it as pytest's root with a pyproject.toml."
                break
        raise pytest.UsageError(f"No suite is registered under {config.rootpath}. {cure}")


def _project_root(config: pytest.Config) -> Path | None:
    for implementation in config.hook.pytest_recon_suites.get_hookimpls():
        file = Path(getattr(implementation.plugin, "__file__", ""))
        holds_cases = file.name == "conftest.py" and (file.parent / "cases").is_dir()
        return file.parent if holds_cases else config.rootpath
    root = config.rootpath
    return root if any(root.glob("cases/*/recon_suite.py")) else None


@pytest.fixture
def recon(request: pytest.FixtureRequest) -> "Recon":
    """Put a packet to the selected arm: `recon("the text", suite="claims", context={...})`."""
    from .pytest_layer.fixture import Recon

    return Recon(request)
