"""Reading and writing files, with errors that name the file."""

import hashlib
import json
import os
import tomllib
from pathlib import Path
from typing import Any

from .errors import ReconError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(path, error.object.count(b"\n", 0, error.start) + 1) from None
    except OSError as error:
        raise ReconError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def not_utf8(path: Path, line: int) -> ReconError:
    return ReconError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.")


def read_toml(path: Path | str) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(Path(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ReconError(f"{path}: not valid TOML: {error}. Correct it there.") from None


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
