"""A run on disk: a record of its settings, and a Parquet part for each finished chunk.

A file appears under its name only once it is whole, and a part's name gives its rows. So the
parts alone say what is left to do, whenever the run was killed.
"""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from freecell import _core
from freecell._evaluation import parts
from freecell._evaluation.chunks import MOST_GAMES, missing_chunks
from freecell._evaluation.settings import total_rows
from freecell._evaluation.tables import Table
from freecell._support.files import File, check_path, write_whole
from freecell._support.pickling import VERSION, check_version

# Readers of Parquet folders skip names that start with an underscore or a dot.
_RECORD = "_run.json"
_BOARDS = "_boards.bin"
_LOCK = ".lock"
_UNFINISHED = ".unfinished"
_PART = re.compile(r"part-(\d+)-(\d+)\.parquet")
_ADVICE = "call evaluate again with the same arguments to redo it"


def _run_id(settings: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


@contextlib.contextmanager
def _reading(record: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{record} is damaged: {error!r}") from None


def holds_run(path: Path) -> bool:
    return (path / _RECORD).is_file()


class Folder:
    def __init__(self, path: Path, settings: dict[str, Any], version: int = VERSION) -> None:
        self.path = path
        self.settings, self.version = settings, version
        self._run_id = _run_id(settings)
        # A report reads its parts again and again, and must never get those of a later run.
        self._digests: dict[range, bytes] = {}

    @classmethod
    def existing(cls, path: File) -> "Folder":
        record = check_path("folder", path, "folder") / _RECORD
        if not record.is_file():
            within = min(record.parent.glob(f"*/{_RECORD}"), default=None)
            advice = f"; give a folder within it, such as {within.parent.name}" if within else ""
            raise ValueError(f"{path} holds no run: it has no {_RECORD}{advice}")
        with _reading(record):
            stored = json.loads(record.read_bytes())
            version = stored["format_version"]
        check_version(str(record), version)
        with _reading(record):
            settings = dict(stored["settings"])
            if stored["run_id"] != _run_id(settings):
                raise ValueError("its settings do not give its run_id")
        return cls(record.parent, settings, version)

    @contextlib.contextmanager
    def claimed(self, boards: _core.Positions | None) -> Iterator[None]:
        """Holds the folder for writing. One that belongs to another run is left untouched."""
        from filelock import FileLock, Timeout

        self._check_is_ours()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            # The lock dies with its process, so a killed run never blocks its own resumption.
            lock = FileLock(self.path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise ValueError(f"{self.path} is in use by a run that is still going") from None
        with lock:
            self._check_is_ours()  # another process may have come first
            if not (self.path / _RECORD).exists():
                record = {
                    "format_version": self.version,
                    "run_id": self._run_id,
                    "settings": self.settings,
                }
                self._write(self.path / _RECORD, json.dumps(record, indent=2).encode() + b"\n")
            if boards is not None:
                self._write(self.path / _BOARDS, boards.to_bytes())
            yield

    def boards(self) -> _core.Positions | None:
        """The boards of a run that was given boards. Release 0.1.0 did not keep them."""
        if self.settings["key"] != "board_index" or self.settings["version"] == "0.1.0":
            return None
        path = self.path / _BOARDS
        try:
            boards = _core.Positions.from_bytes(path.read_bytes())
            if _core.Deals(boards=boards).fingerprint() != self.settings["fingerprint"]:
                raise ValueError("it holds other boards")
        except (FileNotFoundError, ValueError) as error:
            raise ValueError(f"{path} is damaged ({error}); {_ADVICE}") from None
        return boards

    def _check_is_ours(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"a run needs a folder, but {self.path} is a file")
        # Listed first: the record of a run that starts just now is written before its parts.
        has_parquet = any(self.path.glob("*.parquet"))
        if (self.path / _RECORD).exists():
            existing = Folder.existing(self.path)
            theirs, ours = existing.settings, self.settings
            if existing.version == 1:
                raise ValueError(
                    f"{self.path} holds a run of freecell {theirs['version']}, which Report.load "
                    "opens, but which only that release can go on with"
                )
            differences = [
                f"{key} is {theirs.get(key)!r} there and {ours.get(key)!r} here"
                for key in theirs | ours
                if theirs.get(key) != ours.get(key)
            ]
            if differences:
                raise ValueError(f"{self.path} holds a different run: {'; '.join(differences)}")
        elif has_parquet:
            raise ValueError(f"{self.path} holds Parquet files, but no {_RECORD} to say whose")

    def parts(self) -> list[range]:
        """The rows of each part, in order."""
        names = filter(None, map(_PART.fullmatch, os.listdir(self.path)))
        found = (range(int(name[1]), int(name[2]) + 1) for name in names)
        return sorted(found, key=lambda rows: (rows.start, -rows.stop))

    def recover(self) -> Iterator[tuple[range, Table]]:
        """The sound parts in order. Damaged and doubled ones are removed, to be played again."""
        end, unsound = 0, []
        for rows in self.parts():
            try:
                table = self.read(rows)
            except parts.Damaged:
                table = None
            if table is None or rows.start < end:
                unsound.append(rows)
            else:
                end = rows.stop
                yield rows, table
        for rows in unsound:
            self._part_path(rows).unlink()

    def read(self, rows: range) -> Table:
        path = self._part_path(rows)
        # Read apart from parsing, so that a failing disk is not taken for a damaged part.
        content = b"" if rows in self._digests and not path.exists() else path.read_bytes()
        if self._digests.setdefault(rows, _digest(content)) != _digest(content):
            raise ValueError(
                f"{path} was deleted or replaced after this report was made; give each run a "
                "folder of its own"
            )
        try:
            if self.version == 1:
                table = parts.decode_version_1(content, self._stamp(rows), self.settings["key"])
            else:
                table = parts.decode(content, self._stamp(rows))
            if len(table) != len(rows):
                raise parts.Damaged(f"it has {len(table)} rows, not {len(rows)}")
        except parts.Damaged as error:
            raise parts.Damaged(f"{path} is damaged ({error}); {_ADVICE}") from None
        except parts.Foreign:
            raise ValueError(
                f"{path} is not that part of this run; move it out of the folder"
            ) from None
        return table

    def write(self, rows: range, table: Table) -> None:
        content = parts.encode(table, self._stamp(rows))
        self._write(self._part_path(rows), content)
        self._digests[rows] = _digest(content)

    def save(self, table: Table, boards: _core.Positions | None) -> None:
        """Writes the table of a whole run. Parts that are there already must agree with it."""
        with self.claimed(boards):
            finished = []
            for rows, stored in self.recover():
                if stored != table.slice(rows.start, len(rows)):
                    raise ValueError(f"{self.path} holds other games with the same settings")
                finished.append(rows)
            for rows in missing_chunks(len(table), finished, MOST_GAMES):
                self.write(rows, table.slice(rows.start, len(rows)))

    def _stamp(self, rows: range) -> bytes:
        return f"{self._run_id}:{rows.start}".encode()

    def _part_path(self, rows: range) -> Path:
        digits = len(str(total_rows(self.settings)))
        return self.path / f"part-{rows.start:0{digits}}-{rows.stop - 1:0{digits}}.parquet"

    def _write(self, path: Path, content: bytes) -> None:
        try:
            write_whole(path, content, self.path / _UNFINISHED)
        except OSError as error:
            cause = f"{error.strerror}; the finished parts are kept, but this could not be written"
            raise OSError(error.errno, cause, str(path)) from None
