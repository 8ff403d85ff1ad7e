"""A project on disk: its suites, its settings, and its cases, each file loaded once."""

import importlib.util
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..cases.case import Case
from ..cases.load import MAX_FAULTS_SHOWN, case_files, is_case_file, line_of, load_file
from ..errors import ReconError, choices
from ..files import read_text, read_toml
from ..suite.suite import Suite

HOOK = "pytest_recon_suites"
SUITE_FILE = "recon_suite.py"
"""Holds the hook in `cases/<suite>/`, for a project whose conftest.py was there first."""


class Project:
    def __init__(self, root: Path, registered: Iterable[Any]) -> None:
        """`registered` holds what each implementation of the hook returned."""
        self.root = root
        self.snapshots = root / "snapshots"
        if str(root) not in sys.path:
            sys.path.insert(0, str(root))
        beside_cases = [getattr(_import(path), HOOK)() for path in suite_files(root)]
        self.suites: dict[str, Suite] = {}
        for suites in [*registered, *beside_cases]:
            if not isinstance(suites, list | tuple) or not all(type(s) is Suite for s in suites):
                raise ReconError(f"{HOOK} returned {suites!r:.80}. Return a list of Suite objects.")
            for suite in suites:
                if self.suites.setdefault(suite.name, suite) is not suite:
                    raise ReconError(f"{HOOK}: two suites are named {suite.name!r}. Rename one.")
        pyproject = root / "pyproject.toml"
        tools = read_toml(pyproject).get("tool", {}) if pyproject.is_file() else {}
        self.table: dict[str, Any] = tools.get("recon", {})
        self.arm_tables: dict[str, dict[str, Any]] = self.table.get("arms", {})
        arms = self.arm_tables
        if not isinstance(arms, dict) or not all(isinstance(each, dict) for each in arms.values()):
            raise ReconError(f"{pyproject}: write each arm as a table, [tool.recon.arms.NAME].")
        self._loaded: dict[Path, list[Case]] = {}
        self._by_id: dict[str, dict[str, Case]] = {name: {} for name in self.suites}
        self._prefix = len((root / "x").as_posix()) - 1

    @classmethod
    def find(cls, start: Path | None = None) -> "Project":
        """The project around a folder, found without pytest."""
        start = (start or Path.cwd()).resolve()
        for root in (start, *start.parents):
            conftest = root / "conftest.py"
            if conftest.is_file() and HOOK in read_text(conftest):
                sys.path.insert(0, str(root))
                return cls(root, [getattr(_import(conftest), HOOK, list)()])
            if suite_files(root):
                return cls(root, [])
        raise ReconError(f"No conftest.py at or above {start} defines {HOOK}. Run `recon init`.")

    def suite(self, name: str) -> Suite:
        if name not in self.suites:
            raise ReconError(f"There is no suite {name!r}. {choices(name, self.suites)}")
        return self.suites[name]

    def folder(self, suite: Suite) -> Path:
        return self.root / "cases" / suite.name

    def suite_of(self, path: Path) -> Suite | None:
        """The suite whose folder holds this file."""
        parts, depth = path.parts, len(self.root.parts)
        inside = len(parts) > depth + 2 and parts[: depth + 1] == (*self.root.parts, "cases")
        return self.suites.get(parts[depth + 1]) if inside else None

    def strays(self) -> Iterator[str]:
        """A notice for each folder or file of cases that no suite would ever read."""
        for path in sorted(self.root.glob("cases/[!.]*")):
            if path.name in self.suites:
                continue
            if is_case_file(path.name) if path.is_file() else any(case_files(path)):
                cure = choices(path.name, self.suites)
                yield f"not scored: cases/{path.name} is not the folder of a suite. {cure}"

    def load(self, suite: Suite, path: Path) -> list[Case]:
        if path not in self._loaded:
            cases = load_file(suite, path, path.as_posix()[self._prefix :])
            known = self._by_id[suite.name]
            for case in cases:
                first = known.setdefault(case.id, case)
                if (first.line, first.file) != (case.line, case.file):
                    raise ReconError(
                        f"{self.place(case)}: duplicate id {case.id!r}, first used at "
                        f"{self.place(first)}. Give one of them another id."
                    )
            self._loaded[path] = cases
        return self._loaded[path]

    def cases(self, suite: Suite) -> Iterator[Case]:
        """Every case of a suite, drafts and held-out ones included. Faults are raised together."""
        files, faults = [], []
        for path in case_files(self.folder(suite)):
            try:
                files.append(self.load(suite, path))
            except ReconError as fault:
                faults.append(str(fault))
        if faults:
            raise ReconError("\n".join(faults[:MAX_FAULTS_SHOWN]))
        return (case for cases in files for case in cases)

    def place(self, case: Case) -> str:
        return f"{case.file}:{case.line or line_of(self.root / case.file, 'id')}"


def suite_files(root: Path) -> list[Path]:
    return sorted(root.glob(f"cases/*/{SUITE_FILE}"))


def _import(path: Path) -> ModuleType:
    name = "conftest" if path.name == "conftest.py" else f"recon_suite_{path.parent.name}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
