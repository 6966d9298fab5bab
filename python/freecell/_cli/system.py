"""Command lines, which Windows reads and writes in its own way."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable

IS_WINDOWS = os.name == "nt"


def arguments() -> list[str]:
    """The program's arguments. On Windows no shell has expanded their wildcards.

    A pattern of folders is left for `compare` and `table`, to which it is one method.
    """
    words: list[str] = []
    for word in sys.argv[1:]:
        # Brackets are plain characters there, and `*` and `?` are in no file's name.
        pattern = os.path.expanduser(word).replace("[", "[[]")
        has_wildcards = IS_WINDOWS and ("*" in word or "?" in word)
        matches = sorted(glob.glob(pattern)) if has_wildcards else []
        is_runs = words[:1] in (["compare"], ["table"]) and any(map(os.path.isdir, matches))
        is_name = words[-1:] == ["--name"]
        words += matches if matches and not (is_runs or is_name) else [word]
    return words


def joined(words: Iterable[str]) -> str:
    """`words` as they are typed into this system's shells."""
    if not IS_WINDOWS:
        return shlex.join(words)
    # Both cmd and PowerShell take double quotes, which are in no file's name.
    return " ".join(word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"' for word in words)
