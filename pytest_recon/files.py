"""Reading and writing files, with errors that name the file."""

import hashlib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from .errors import ReconError

MAX_FILE_BYTES = 200_000_000
_CODE_PAGES = (932, 949, 950, 1250, 1251, 1252, 1253, 1254)
_SAVED_AS = (
    "utf-8",
    "utf-16",
    "utf-16-le",
    "mac-roman",
    "gb18030",
    *map("cp{}".format, _CODE_PAGES),
)
# A few accents fit many code pages, so the commonest leads, and then those most like it.
_ODDS = {"Windows-1252": 3, "MacRoman": 2, "Windows-1254": 2}
_SURE = 0.1
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][@-\xff]*")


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
    """A sheet or document, which Excel or Notepad may have saved in a Windows code page."""
    data = read_bytes(path)
    try:
        if b"\0" not in data:  # UTF-16 with no mark would pass for UTF-8
            return _decode(path, data, "utf-8-sig")
    except ReconError:
        pass
    return _decode(path, data, _sure_encoding(data) or "utf-8")


def _sure_encoding(data: bytes) -> str | None:
    import chardet

    # English words read alike in every code page, and would drown the few that do not.
    words = data if b"\0" in data else b" %b " % b" ".join(_FOREIGN_WORD.findall(data))
    guesses = chardet.detect_all(words, ignore_threshold=True, include_encodings=_SAVED_AS)
    best = max(guesses, key=lambda each: each["confidence"] * _ODDS.get(each["encoding"] or "", 1))
    if best["encoding"] == "Windows-1252":  # unless rows of UTF-8 were pasted in
        return None if re.search(rb"\xc3[\xa0-\xbf]|\xe2\x80", words) else "cp1252"
    return best["encoding"] if best["confidence"] >= _SURE else None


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


def write_whole(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write so that a reader, or a crash, sees the old file or the new one and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def private_folder(root: Path) -> Path:
    """The project's `.recon` folder, which keeps itself out of version control."""
    folder = root / ".recon"
    if not (folder / ".gitignore").exists():
        write_whole(folder / ".gitignore", b"*\n")
    return folder


def digest(value: object) -> str:
    """A short hash of JSON data. Reply keys are made with it, so it must never change."""
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:24]
