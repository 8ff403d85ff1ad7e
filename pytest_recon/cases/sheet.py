"""Read a CSV file as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pytest_recon.errors import ReconError
from pytest_recon.files import read_text

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 100


def read_table(path: Path, wanted: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by header, of each row that is not empty.

    The header is the first row holding a `wanted` name, in any letter case or spacing. Such a
    column is keyed as `wanted` spells it, any other in lower case with `_` for spaces.
    """
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a whole packet
    spellings = {_squash(name): name for name in wanted}
    found = _find_header(text, spellings)
    if found is None:
        raise ReconError(
            f"{path}: found no header row. Add one that names the columns, such as "
            f"{', '.join(sorted(wanted))}."
        )
    rows_above, separator, header = found
    names = [spellings.get(_squash(cell), "_".join(cell.lower().split())) for cell in header]
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for index, cells in enumerate(reader):
            if index == rows_above:
                width = _named_width(names, f"{path}:{line}")
            elif index > rows_above and "".join(cells).strip():
                if not width <= len(cells) <= len(names) or "".join(cells[width:]).strip():
                    raise ReconError(
                        f"{path}:{line}: this row has {len(cells)} cells, but the header has "
                        f"{width}. Give each column one cell, and put quotes around a cell that "
                        f"holds {separator!r}."
                    )
                row = dict(zip(names, cells, strict=False))
                row.pop("", None)
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ReconError(
            f"{path}:{line}: broken quoting ({error}). Close the quoted cell, and double any "
            "quote inside it."
        ) from None


def _squash(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.lower())


def _find_header(text: str, spellings: dict[str, str]) -> tuple[int, str, list[str]] | None:
    """The rows above the header, the separator that shows most wanted names, and the header."""
    candidates = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for index, cells in enumerate(islice(reader, MOST_TITLE_ROWS)):
            if matches := sum(_squash(cell) in spellings for cell in cells):
                candidates.append(((matches, -reader.line_num), (index, separator, cells)))
                break
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _named_width(names: list[str], place: str) -> int:
    """How many cells a row needs to reach the last named column."""
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise ReconError(f"{place}: two columns are named {name!r}. Rename or remove one.")
        seen.add(name)
    return max(index for index, name in enumerate(names, 1) if name)
