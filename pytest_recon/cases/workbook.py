"""The cells of an XLSX workbook, as text that keeps what their formats say."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import ReconError
from ..files import MAX_FILE_BYTES, read_bytes, too_large
from .notation import Stored

MAX_CELLS = 5_000_000
NO_VALUE = "#NO-SAVED-VALUE!"
"""Stands for a formula that no spreadsheet program has yet calculated."""


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet."""
    data = read_bytes(path)
    calculated = cache(lambda: _open(path, data, data_only=True))
    return {
        sheet.title: list(_rows(path, sheet, calculated))
        for sheet in _open(path, data, data_only=False).worksheets
        if sheet.sheet_state == "visible"
    }


def _open(path: Path, data: bytes, *, data_only: bool) -> Any:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked <= MAX_FILE_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles that it would not save
                return load_workbook(io.BytesIO(data), data_only=data_only, keep_links=False)
    except Exception as error:  # openpyxl meets a damaged file with errors of any class
        cure = "Save it as .xlsx with no password, or as CSV."
        raise ReconError(f"{path}: cannot be read as a workbook ({error!s:.80}). {cure}") from None
    raise too_large(str(path), "workbook, unpacked,")


def _rows(path: Path, sheet: Any, calculated: Callable[[], Any]) -> Iterator[list[str]]:
    if sheet.max_row * sheet.max_column > MAX_CELLS:
        raise ReconError(
            f"{path}: sheet {sheet.title!r} spans {sheet.dimensions}, over the limit of "
            f"{MAX_CELLS:,} cells. Delete its unused rows and columns, or save it as CSV."
        )
    # A value merged down a column is shown beside each of its rows.
    tops = {
        (row, merged.min_col): sheet.cell(merged.min_row, merged.min_col)
        for merged in sheet.merged_cells.ranges
        if merged.min_col == merged.max_col
        for row in range(merged.min_row, merged.max_row + 1)
    }
    for row in sheet.iter_rows():
        cells = [tops.get((cell.row, cell.column), cell) for cell in row]
        yield [
            _result(calculated()[sheet.title][cell.coordinate])
            if cell.data_type == "f"
            else _text(cell)
            for cell in cells
        ]


def _result(cell: Any) -> str:
    return NO_VALUE if cell.value is None and cell.data_type == "n" else _text(cell)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    # Excel keeps 15 digits; the rest is the noise of binary fractions.
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    style = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r"\1", cell.number_format)  # [$€-407] shows €
    if re.fullmatch("00+", style):
        return Stored(f"{number:f}".zfill(len(style)))
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return Stored(f"{number.scaleb(2):f}%")
    if re.search(r"0\.00(?!0)", style) and number == Decimal(f"{number:.2f}"):
        number = Decimal(f"{number:.2f}")  # shown as 12.00, it is no count of cents
    unit = re.search(r"[$€£%]|USD|EUR|GBP", style)
    return Stored(f"{number:f}{unit[0] if unit else ''}")
