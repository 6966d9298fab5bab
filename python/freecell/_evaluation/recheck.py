"""Whether the function that resumes a run is the one that began it."""

from typing import Any

from freecell._evaluation import executors
from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.folder import Folder
from freecell._evaluation.job import Job
from freecell._evaluation.tables import to_table

_DEALS, _MOST_GAMES = 8, 64


def check(job: Job, games: GamesToPlay, folder: Folder, part: range, executor: Any) -> None:
    """Plays the first games of a finished part again, and refuses a function that differs."""
    rows = part[: min(_DEALS * games.repeats, _MOST_GAMES)]
    stored = folder.read(part).slice(0, len(rows))
    try:
        [(_, results)] = executors.play_chunks(job, games, iter([rows]), executor, None)
    except Exception as error:
        raise ValueError(
            f"the function could not be checked against the games in {folder.path}: {error!r}. "
            "Report.load reads a finished run without it"
        ) from error
    again = to_table(games[rows], results, "repeats" in folder.settings)
    changed = sum(
        old != new for old, new in zip(stored.to_pylist(), again.to_pylist(), strict=True)
    )
    # A network that is known by its weights may round otherwise in this smaller batch.
    if changed > (len(rows) // 2 if "weights_hash" in folder.settings else 0):
        raise ValueError(
            f"the function now plays {changed} of {len(rows)} games otherwise than in "
            f"{folder.path}. If it has changed, give it another folder. If it draws random "
            "numbers, it must take them from context.random to be resumed"
        )
