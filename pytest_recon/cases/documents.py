"""A packet kept in a file of its own."""

from pathlib import Path

from ..files import read_text


def read_document(path: Path) -> str:
    return read_text(path)
