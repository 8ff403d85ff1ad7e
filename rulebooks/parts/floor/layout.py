"""Any layout to plain lines: tables become `label: value` lines, and wrapped prose is rejoined."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from .vocabulary import SHEET

_PLAIN = str.maketrans("‐‑‒−‘’“”", "----''\"\"")
_LABEL = re.compile(r"[^:]{1,60}:(?!\d)")
_SHORT_LABEL = re.compile(r"[^:.,]{1,30}:(?!\d)")
_BULLET = re.compile(rf"[-*•#=\[]|\(?\w{{1,2}}[.)] |(?=[A-Z])(?i:{SHEET}) [\dA-Z]+\b")
_RULE = re.compile(r"[-=|+: ]+")
_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|\d\b)|\.(?<=[a-zA-Z]{2}\.)(?=\w\w|\d)")
_QUOTED_CELL = re.compile(r'"(?<=[^\s][,;]")[^"]{1,2000}"(?=[,;]|\r?$)', re.MULTILINE)
_UNDERSCORE = re.compile(r"_(?<=[^\W_]_)(?=[^\W_])")
_OTHER_LABEL = re.compile(r"([^\t=|]{1,60}?) ?(?:\t|=(?![=>])|\||\.{3,}+)(?=.*\w)")
_KEY = re.compile(r'"\w{1,40}":')
_SPACES = re.compile("  +")
_DATUM = re.compile(r"\d{3}")
_QUESTION = re.compile(r"^([^:?.]{1,80})\?\s++(?=\w)")
_DASH = re.compile(" [-–—] ")
_DASHED = re.compile(r"^((?:[-*•] |\d\d?[.)] )?[^\W\d][^:,;>\d]{1,40}?(?: \d)?) [-–—] (?=\S)")
_GAP = re.compile(r" (?<=[^\s:=|.] ) {2,}+(?=[^\s:=|])")
_LINES_IN_A_FORM = 6
_WORDS_IN_A_ROW = 14
_WRAPPED_AT_LEAST = 45
_LONGEST_HEADER_CELL = 60


def plain_lines(text: str) -> list[str]:
    """Lines with single spaces. An empty line ends a paragraph; an indented one keeps one space."""
    lines = [_tidy(row) for row in _untabled(_rows(text))]
    is_form = 2 * sum(bool(_SHORT_LABEL.match(line)) for line in lines) > sum(map(bool, lines))
    groups: list[list[str]] = []
    for line in lines:
        if groups and _continues(groups[-1][-1], line.lstrip(), is_form):
            groups[-1].append(line.lstrip())
        else:
            groups.append([line])
    return [_unpaired(" ".join(group)) for group in groups]


def _rows(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN).lstrip("\ufeff")
    text = _QUOTED_CELL.sub(lambda cell: "; ".join(cell[0].splitlines()), text)
    rows = [row.rstrip(" ") if row.strip() else "" for row in dedent(text).splitlines()]
    if len(rows) > 4 * _LINES_IN_A_FORM and not any(a and b for a, b in pairwise(rows)):
        rows = "\n".join(rows).strip().replace("\n\n", "\n").split("\n")  # double-spaced
    if sum(bool(_QUESTION.match(row)) for row in rows if "?" in row) >= _LINES_IN_A_FORM:
        rows = [_QUESTION.sub(r"\1: ", row) for row in rows]
    if sum(bool(_DASH.search(row) and _DASHED.match(row)) for row in rows) >= _LINES_IN_A_FORM:
        rows = [_DASHED.sub(r"\1: ", row) for row in rows]
    aligned = [row for row in rows if _GAP.search(row) and len(row.split()) <= _WORDS_IN_A_ROW]
    if len(aligned) >= _LINES_IN_A_FORM // 2 and 2 * len(_GAP.findall(text)) < len(text.split()):
        rows = [_GAP.sub(" | ", row) for row in rows]
    return [_SPACES.sub(" ", row) for row in rows]


def _untabled(rows: list[str]) -> Iterator[str]:
    header: list[str] = []
    delimiter = ""
    rows = [row.strip() if row.strip().startswith("|") else row for row in rows]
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
    if delimiter not in row or delimiter not in below:
        return [], delimiter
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
            and sum(len(cell.split()) for cell in cells) <= 3 * len(cells) + 1
            and bool(_DATUM.search(below))
        )
    fits = names_columns and len(_cells(below, delimiter)) == len(cells)
    return (cells if fits else []), delimiter


def _cells(row: str, delimiter: str) -> list[str]:
    row = row.strip(" |") if delimiter == "|" else row
    try:
        cells = next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell too long to be a table's
        return []
    return [cell.strip() for cell in cells]


def _tidy(line: str) -> str:
    indent = " " if line[:1].isspace() else ""
    line = _UNDERSCORE.sub(" ", line.strip())
    if not _LABEL.match(line) and (label := _OTHER_LABEL.match(line)):
        line = f"{label[1]}: {line[label.end() :]}"
    line = _KEY.sub(lambda key: _JOINT.sub(" ", key[0]), line)
    if label := _LABEL.match(line):
        line = _JOINT.sub(" ", label[0]) + line[label.end() :]
    return indent + " ".join(line.split())


def _continues(above: str, line: str, is_form: bool) -> bool:
    if len(above) < _WRAPPED_AT_LEAST or not line or above[-1] in '.:!?"-=#*]' or above.isupper():
        return False
    if _BULLET.match(line) or (_LABEL if is_form else _SHORT_LABEL).match(line):
        return False
    if is_form and _LABEL.match(above) and above[-1].isdigit() and line[:2].istitle():
        return False
    is_prose = len(line) >= _WRAPPED_AT_LEAST or line.endswith(".") or above[-1] in ",;"
    return line[0].islower() or (is_prose and ">" not in line)


def _unpaired(line: str) -> str:
    """`Ordered / delivered: 8 / 6` as `Ordered: 8; delivered: 6`."""
    label, _, value = line.partition(": ")
    labels = label.split("/")
    values = value.split("/" if len(labels) == 2 and value.replace("/", "").isdigit() else " / ")
    if len(labels) > 1 and len(labels) == len(values) and min(map(len, labels)) > 1:
        return "; ".join(f"{a.strip()}: {b}" for a, b in zip(labels, values, strict=True))
    return line
