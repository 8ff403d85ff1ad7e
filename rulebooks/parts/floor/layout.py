"""Any layout to plain lines: a table becomes `label: value` lines, and wrapped prose is rejoined."""

import csv
import re
import unicodedata
from collections.abc import Iterator

_PLAIN = str.maketrans("‐‑‒−‘’“”", "----''\"\"")
_LABEL = re.compile(r"[^:]{1,60}:(?!\d)")
_BULLET = re.compile(r"[-*•#=\[]|\(?\w{1,2}[.)] ")
_RULE = re.compile(r"[-=|+: ]+")
_DATUM = re.compile(r"\d{3}")
_WRAPPED_AT_LEAST = 50
_LONGEST_HEADER_CELL = 60


def plain_lines(text: str) -> list[str]:
    """Lines with single spaces. An empty line ends a paragraph."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN).lstrip("\ufeff")
    rows = [re.sub(" +", " ", line).strip(" ") for line in text.splitlines()]
    groups: list[list[str]] = []
    for line in map(_tidy, _untabled(rows)):
        if groups and _continues(groups[-1][-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_unpaired(" ".join(group)) for group in groups]


def _untabled(rows: list[str]) -> Iterator[str]:
    header: list[str] = []
    delimiter = ""
    rows = [row for row in rows if not ("|" in row and _RULE.fullmatch(row))]
    for index, row in enumerate(rows):
        if header and len(cells := _cells(row, delimiter)) == len(header):
            if len(header) == 2:
                yield f"{cells[0]}: {cells[1]}"
            else:
                pairs = zip(header, cells, strict=True)
                yield from (f"{label}: {cell or 'none'}" for label, cell in pairs)
        elif row.strip():
            below = next((each for each in rows[index + 1 : index + 4] if each.strip()), "")
            header, delimiter = _header(row, below)
            if not header:
                yield row
        else:
            yield ""


def _header(row: str, below: str) -> tuple[list[str], str]:
    """The row's cells and delimiter, if it names the columns of the row below."""
    delimiter = max(",;\t|", key=row.count)
    cells = _cells(row, delimiter)
    if len(cells) == 2:
        names_columns = cells[1].lower() in ("value", "entry", "detail", "details")
    else:
        names_columns = (
            len(cells) > 2
            and not _DATUM.search(row)
            and ":" not in row
            and all(len(cell) <= _LONGEST_HEADER_CELL for cell in cells)
            and not row.endswith(".")
            and bool(_DATUM.search(below))
        )
    fits = names_columns and len(_cells(below, delimiter)) == len(cells)
    return (cells if fits else []), delimiter


def _cells(row: str, delimiter: str) -> list[str]:
    row = row.strip("|") if delimiter == "|" else row
    try:
        cells = next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell too long to be a table's
        return []
    return [cell.strip() for cell in cells]


def _tidy(line: str) -> str:
    line = re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", line.strip())
    if not _LABEL.match(line):
        line = re.sub(r"^([^\t=|]{1,60}?) ?(?:\t|=(?![=>])|\||\.{3,}+)(?=.*\w)", r"\1: ", line)
    if label := _LABEL.match(line):
        words = re.sub(
            r"(?<=[a-z]{2})(?=[A-Z0-9])|(?<=[a-zA-Z]{2})\.(?=[a-zA-Z]{2})", " ", label[0]
        )
        line = words + line[label.end() :]
    return " ".join(line.split())


def _continues(above: str, line: str) -> bool:
    if len(above) < _WRAPPED_AT_LEAST or not line or above[-1] in '.:!?"':
        return False
    if _BULLET.match(line) or (_LABEL.match(line) and ". " not in line.partition(":")[0]):
        return False
    is_prose = len(line) >= _WRAPPED_AT_LEAST or line.endswith(".")
    return line[0].islower() or (is_prose and ">" not in line)


def _unpaired(line: str) -> str:
    """`Ordered / delivered: 8 / 6` as `Ordered: 8; delivered: 6`."""
    label, _, value = line.partition(": ")
    labels, values = label.split("/"), value.split(" / ")
    if len(labels) > 1 and len(labels) == len(values) and min(map(len, labels)) > 1:
        return "; ".join(f"{a.strip()}: {b}" for a, b in zip(labels, values, strict=True))
    return line
