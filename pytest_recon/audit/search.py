"""A seeded, bounded hypothesis search that shrinks what it finds."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import HypothesisException
from hypothesis.strategies import SearchStrategy

from ..errors import ReconError
from ..files import private_folder
from ..suite.suite import Suite
from .findings import told

T = TypeVar("T")


class Stop(BaseException):
    """Ends a search at once. Hypothesis would take an Exception for a failure, and go on."""


class _Found(Exception):
    pass


def keep_caches_private(root: Path) -> None:
    """Hypothesis would otherwise leave a `.hypothesis` folder in the working directory."""
    with contextlib.suppress(OSError):
        set_hypothesis_home_dir(private_folder(root) / "hypothesis")


def own_strategy(suite: Suite) -> SearchStrategy[Any] | None:
    declared = suite.probes.strategy
    strategy = declared() if callable(declared) else declared
    if strategy is not None and not isinstance(strategy, SearchStrategy):
        cure = "Return a hypothesis strategy of cases."
        raise ReconError(f"Suite {suite.name!r}: its strategy is {strategy!r:.60}. {cure}")
    return strategy


def search(
    strategy: SearchStrategy[Any], test: Callable[[Any], T | None], *, examples: int, seed: int
) -> T | None:
    """What `test` says of the smallest example that it objects to. It may raise Stop."""
    latest: list[T] = []
    failure: list[Exception] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def objects(example: Any) -> None:
        try:
            objection = test(example)
        except Exception as error:  # not the example's fault, so not to be shrunk
            failure.append(error)
            raise Stop from None
        if objection is not None:
            latest[:] = [objection]
            raise _Found

    try:
        objects()
    except (_Found, Stop):
        pass
    except Exception as error:
        if not (latest and isinstance(error, HypothesisException)):
            raise ReconError(f"The strategy failed: {told(error)}. Correct it.") from None
    if failure:
        raise failure[0]
    return latest[0] if latest else None
