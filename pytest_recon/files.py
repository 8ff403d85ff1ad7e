"""Reading and writing files, with errors that name the file."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .errors import ReconError

MAX_FILE_BYTES = 200_000_000
_READ = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
_REFUSED = ("cp1251", "cp1253", "cp932", "cp949", "gb18030")
"""A guess at these is too often wrong to act on, but it keeps them from passing as Western."""


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_bytes()
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from None
    raise too_large(str(path), "file")


def read_text(path: Path) -> str:
    """A file whose format is UTF-8, such as TOML or Python."""
    return _decode(path, read_bytes(path), "utf-8-sig")


def read_saved_text(path: Path) -> str:
    """A sheet or document, which Excel or Notepad may have saved as UTF-16 or Western text."""
    import chardet

    data = read_bytes(path)
    found = chardet.detect(
        data, include_encodings=_READ + _REFUSED, max_bytes=MAX_FILE_BYTES, compat_names=False
    )
    return _decode(path, data, found["encoding"] if found["encoding"] in _READ else "utf-8")


def _decode(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise not_utf8(path, error.object.count(b"\n", 0, error.start) + 1) from None


def unreadable(path: Path, error: Exception) -> ReconError:
    why = getattr(error, "strerror", error)
    return ReconError(f"{path}: cannot be read ({why}). Check the path.")


def too_large(place: str, what: str) -> ReconError:
    limit = f"{MAX_FILE_BYTES // 10**6} MB"
    return ReconError(f"{place}: this {what} is over the limit of {limit}. Split it.")


def not_utf8(path: Path, line: int) -> ReconError:
    return ReconError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8 text.")


def read_toml(path: Path | str) -> dict[str, Any]:
    text = read_text(Path(path))
    too_deep = f"{path}: its lists or tables nest too deeply. Flatten them."
    # tomllib's time and memory grow with the square of a dotted key's length.
    if text.count(".") >= 1000 and re.search(r"(?<![\w.-])(?:[\w-]++\.){1000}", text):
        raise ReconError(too_deep)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ReconError(too_deep) from None
    except ValueError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = int(at[1]) if at else text.rstrip().count("\n") + 1
        shown = ascii(text.split("\n")[line - 1][:80])  # so that a no-break space can be seen
        raise ReconError(f"{path}:{line}: not valid TOML: {error}. Correct {shown}.") from None


def write_whole(path: Path, data: bytes | Iterable[bytes], *, durable: bool = False) -> None:
    """Write so that a reader, or a crash, sees the old file or the new one and never a part."""
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def private_folder(root: Path) -> Path:
    """The project's `.recon` folder, which keeps itself out of version control."""
    folder = root / ".recon"
    if not (folder / ".gitignore").exists():
        write_whole(folder / ".gitignore", b"*\n")
    return folder


def digest(value: object) -> str:
    """A short hash of JSON data. Reply keys are made with it, so it must never change."""
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:24]
