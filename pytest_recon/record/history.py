"""Run records on disk. Each run's is kept in `.recon/runs/` and never overwritten."""

import contextlib
import json
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from ..errors import ReconError
from ..files import private_folder, write_whole

FORMAT = 1


def as_json(record: dict[str, Any]) -> bytes:
    try:
        return to_json(record) + b"\n"
    except PydanticSerializationError:  # half a surrogate pair, from an arm
        return json.dumps(record).encode() + b"\n"


def keep(root: Path, record: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # a read-only checkout can still be scored
        write_whole(private_folder(root) / "runs" / f"{record['run']['id']}.json", as_json(record))


def load_record(name_or_path: str) -> dict[str, Any]:
    path = Path(name_or_path)
    try:
        record = from_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ReconError(f"{path}: cannot be read as a run record ({error}).") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT or "results" not in record:
        raise ReconError(
            f"{path}: not a run record of format {FORMAT}. Write one with --recon-json."
        )
    return record
