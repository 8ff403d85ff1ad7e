"""An arm's accepted misses, in syrupy's file format: one `case::field` entry for each."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import ReconError
from ..files import read_text
from ..suite.fields import Fields
from ..suite.values import canonical
from .row import Row


class Baseline:
    def __init__(self, snapshots: Path, suite: str, arm: str) -> None:
        self.path = snapshots / suite / "baselines" / f"{arm}.ambr"
        self.entries = self._read()

    def mark(self, row: Row, answer: Fields) -> None:
        """Note on a row which of its misses are accepted, and which accepted ones are fixed."""
        for field in row["expected"] if self.entries else ():
            if (entry := self.entries.get(_name(row, field))) is None:
                continue
            miss, accepted = row["misses"].get(field), entry.rpartition("\n")[2]
            if miss is None:
                row.setdefault("fixed", []).append(field)
            elif miss["status"] != "not_run":
                same = accepted == _outcome(row, field) or _respelt(row, field, accepted, answer)
                miss["baseline"] = "same" if same else "other"
                if not same:
                    miss["accepted"] = accepted

    def update(self, rows: Iterable[Row]) -> dict[str, int]:
        """Accept these rows' misses and forget their fixed ones. Nothing else is touched."""
        before = self._read()
        entries = dict(before)
        for row in rows:
            for field in row["expected"] if row["misses"] or entries else ():
                name, miss = _name(row, field), row["misses"].get(field)
                if miss is None:
                    entries.pop(name, None)
                elif miss["status"] != "not_run":
                    # The same miss keeps its spelling, so that the diff shows only what changed.
                    kept = miss.get("baseline") == "same" and self.entries.get(name)
                    got = kept.rpartition("\n")[2] if kept else _outcome(row, field)
                    entries[name] = f"expected: {_written(row['expected'][field])}\n{got}"
        if entries != before:
            self._write(entries)
        return {
            "accepted": sum(before.get(name) != entry for name, entry in entries.items()),
            "removed": len(before.keys() - entries.keys()),
        }

    def _read(self) -> dict[str, str]:
        if not self.path.exists():
            return {}
        cure = "Restore it from version control, or delete it and run with --snapshot-update."
        for number, line in enumerate(read_text(self.path).split("\n"), 1):
            if line.startswith(("<<<<<<<", ">>>>>>>")):
                raise ReconError(f"{self.path}:{number}: an unfinished merge. {cure}")
        from syrupy.extensions.amber.serializer import AmberDataSerializer, MalformedAmberFile

        try:
            found = AmberDataSerializer.read_file(str(self.path))
        except MalformedAmberFile as error:
            raise ReconError(f"{self.path}: {error} {cure}") from None
        return {snapshot.name: str(snapshot.data) for snapshot in found}

    def _write(self, entries: dict[str, str]) -> None:
        from syrupy.data import Snapshot, SnapshotCollection
        from syrupy.extensions.amber.serializer import AmberDataSerializer

        if not entries:
            self.path.unlink()
            return
        collection = SnapshotCollection(location=str(self.path))
        for name, entry in entries.items():
            collection.add(Snapshot(name=name, data=entry))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        AmberDataSerializer.write_file(collection, merge=False, file_lock=False)


def _name(row: Row, field: str) -> str:
    case = row["id"]
    return f"{json.dumps(case) if case[0] == ' ' else case}::{field}"  # syrupy strips a name


def _written(value: Any) -> str:
    """JSON in which a reviewer sees every character, and which is always valid UTF-8."""
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in canonical(value))


def _respelt(row: Row, field: str, accepted: str, answer: Fields) -> bool:
    """Whether the accepted wrong value is this one, in another order or with other zeros."""
    try:
        value = json.loads(accepted.removeprefix("got: "))
    except ValueError:  # it was accepted as unanswered
        return False
    return field in row["got"] and answer.same_value(field, value, row["got"][field])


def _outcome(row: Row, field: str) -> str:
    miss = row["misses"][field]
    if miss["status"] == "wrong":
        return f"got: {_written(row['got'][field])}"
    return f"unanswered: {miss['reason']}"
