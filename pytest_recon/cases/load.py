"""Finding case files and reading each format into cases."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ..errors import ReconError
from ..files import MAX_FILE_BYTES, not_utf8, read_text, read_toml, too_large, unreadable
from ..suite.suite import Suite
from .case import Case, CaseFault, make_case, with_known_keys
from .documents import read_document

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
SUFFIXES = (".toml", ".jsonl", *SHEET_SUFFIXES)
MAX_FAULTS_SHOWN = 10


def is_case_file(name: str) -> bool:
    """Hidden files and a spreadsheet's `~$` lock file are not cases."""
    return name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$"))


def case_files(folder: Path) -> Iterator[Path]:
    """In the order in which pytest visits them."""
    if folder.is_dir():
        for entry in sorted(os.scandir(folder), key=lambda each: (each.is_file(), each.name)):
            if entry.is_dir():
                if not entry.name.startswith("."):
                    yield from case_files(folder / entry.name)
            elif is_case_file(entry.name):
                yield folder / entry.name


def load_file(suite: Suite, path: Path, shown: str) -> list[Case]:
    """Every case in a file, or one error that lists its faults. `shown` is its name in reports."""
    cases: list[Case] = []
    faults: list[str] = []
    suffix = path.suffix.lower()
    for line, written in _entries(suite, path, suffix):
        try:
            if isinstance(written, CaseFault):
                raise written
            written = with_known_keys(written)
            if "id" not in written:
                written["id"] = f"{path.stem}-{line}" if line else path.stem
            if "file" in written and "text" not in written:
                written["text"] = _document(path, written["file"])
            cases.append(make_case(suite, written, shown, line, typed=suffix != ".jsonl"))
        except CaseFault as fault:
            faults.append(f"{shown}:{line or line_of(path, fault.key)}: {fault}")
            if len(faults) == MAX_FAULTS_SHOWN:
                break
    if faults or not cases:
        raise ReconError("\n".join(faults) or f"{shown}: holds no cases. Add one, or remove it.")
    return cases


def _entries(
    suite: Suite, path: Path, suffix: str
) -> Iterator[tuple[int, dict[str, Any] | CaseFault]]:
    if suffix == ".toml":
        return iter([(0, read_toml(path))])
    if suffix == ".jsonl":
        return read_jsonl(path)
    from .sheet_cases import sheet_cases

    return sheet_cases(suite, path)


def read_jsonl(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None
    with file:
        for line, data in enumerate(iter(partial(file.readline, MAX_FILE_BYTES), b""), 1):
            try:
                entry = from_json(data.removeprefix(b"\xef\xbb\xbf"))
            except ValueError as error:
                if not data.removeprefix(b"\xef\xbb\xbf").strip():
                    continue
                if len(data) == MAX_FILE_BYTES:
                    raise too_large(f"{path}:{line}", "line") from None
                if "\ufffd" in data.decode(errors="replace"):
                    raise not_utf8(path, line) from None
                entry = str(error).replace("line 1 ", "")
            if type(entry) is not dict:
                cure = "Write one JSON object on each line."
                raise ReconError(f"{path}:{line}: not a JSON object ({entry!s:.80}). {cure}")
            yield line, entry


def document_path(case_file: Path, name: object) -> Path:
    """A path typed on Windows works everywhere."""
    return case_file.parent / str(name).replace("\\", "/")


def _document(case_file: Path, name: Any) -> str:
    try:
        return read_document(document_path(case_file, name))
    except ReconError as error:
        raise CaseFault("file", str(error)) from None


def line_of(path: Path, key: str) -> int:
    """The line on which a TOML file last sets a key; labels usually follow the packet's text."""
    text = read_text(path)
    found = list(re.finditer(rf"""(?<![\w-]){re.escape(key)}["']?[ \t]*[=\].]""", text, re.I))
    return text.count("\n", 0, found[-1].start()) + 1 if found else 1
