"""Paths as users give them, and files that appear under their names only once they are whole."""

import os
import tempfile
import uuid
from pathlib import Path

from freecell._support.errors import WrongType

File = str | os.PathLike[str]


def check_path(name: str, value: object, kind: str = "file") -> Path:
    """`value` in full, with a leading `~` as the home folder."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise WrongType(f"{name} must be the path of a {kind}, not {value!r}")
    return Path(os.path.expanduser(value)).resolve()


def check_writable(name: str, value: object) -> Path:
    """The path of a file that `write_whole` can replace."""
    path = check_path(name, value)
    if path.exists() and not path.is_file():
        raise ValueError(f"{name} must be a plain file, but {path} is not")
    if not path.parent.is_dir():
        raise ValueError(f"{name}: there is no folder {path.parent}")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    return path


def check_new(name: str, value: object) -> Path:
    """The path of a file that can be written, and does not exist yet."""
    if (path := check_writable(name, value)).exists():
        raise ValueError(f"{name}: {path} exists already, and would be lost; name a new file")
    return path


def write_whole(path: Path, content: bytes, unfinished: Path | None = None) -> None:
    """Writes `unfinished`, which is in the same folder, and then moves it to `path`."""
    unfinished = unfinished or path.with_name(f".{uuid.uuid4().hex}.unfinished")
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
