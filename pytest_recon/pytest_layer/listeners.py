"""Who else in this pytest run cares how a test is run or reported."""

import os
from collections.abc import Iterator

import pytest

_RUNNING = ("protocol", "setup", "call", "teardown", "makereport")
_REPORTING = ("runtest_logstart", "runtest_logreport", "runtest_logfinish", "report_teststatus")
_STOCK_OPTIONS = ("usepdb", "trace", "setuponly", "setupshow", "runxfail", "htmlpath", "timeout")
_STOCK_SETTINGS = ("log_cli", "log_level", "log_cli_level", "faulthandler_timeout", "timeout")

# These do nothing to an unmarked field unless one of the options above is set.
_IDLE_RUNNERS = (
    "_hypothesis_pytestplugin.",
    "pytest_timeout.",
    "pytest_html.plugin.",
    "pytest_cov.plugin.CovPlugin.",
)
# These need only a test's one decisive report.
_EASY_LISTENERS = ("syrupy.", "__channelexec__.", "xdist.")


def needs_stock_protocol(config: pytest.Config) -> bool:
    return (
        any(getattr(config.option, name, None) for name in (*_STOCK_OPTIONS, *_STOCK_SETTINGS))
        or any(_is_set(config, name) for name in _STOCK_SETTINGS)
        or bool(os.environ.get("PYTEST_TIMEOUT"))
        or any(
            not name.startswith(_IDLE_RUNNERS)
            for stage in _RUNNING
            for name in _outsiders(config, f"runtest_{stage}")
        )
        or any(_outsiders(config, "exception_interact"))
    )


def needs_every_report(config: pytest.Config) -> bool:
    """Whether anyone would miss the reports of a setup and a teardown that did nothing."""
    return (
        bool(getattr(config.option, "xmlpath", None))
        or not config.pluginmanager.has_plugin("terminal")  # it defines the next two settings
        or config.get_verbosity(config.VERBOSITY_TEST_CASES) > 0
        or config.getini("console_output_style") == "times"
        or any(
            not name.startswith(_EASY_LISTENERS)
            for hook in _REPORTING
            for name in _outsiders(config, hook)
        )
    )


def _outsiders(config: pytest.Config, hook: str) -> Iterator[str]:
    for implementation in getattr(config.hook, f"pytest_{hook}").get_hookimpls():
        function = implementation.function
        name = f"{function.__module__}.{getattr(function, '__qualname__', '')}"
        if not name.startswith(("_pytest.", "pytest_recon.")):
            yield name


def _is_set(config: pytest.Config, name: str) -> bool:
    try:
        return config.getini(name) not in (None, "", "0", 0, False)
    except ValueError:  # its plugin is not installed
        return False
