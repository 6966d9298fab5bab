"""What every command gives back: exit codes and JSON."""

import json
from collections.abc import Mapping
from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    NO_WIN = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    FAILED = 4
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def print_json(record: Mapping[str, object]) -> None:
    """Prints one object on one line."""
    print(json.dumps(record))
