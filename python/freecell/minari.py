"""Recorded games as a Minari dataset. Needs the `minari` extra."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from freecell._evaluation import Report, chunks, recorded
from freecell._support.errors import WrongType

try:
    import minari
    from minari.data_collector import EpisodeBuffer
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'freecell.minari needs the minari extra, or `pip install "minari[hdf5]"`: {error}',
        name=error.name,
    ) from error

__all__ = ["create_dataset"]

_GAMES_AT_ONCE = 256


def create_dataset(
    report: Report, dataset_id: str, *, metadata: dict[str, Any] | None = None, **options: Any
) -> minari.MinariDataset:
    """Store the games of a report that was made with `record=True`, one episode each.

    A game without a step is left out. One that stops before the environment would end it is marked
    as truncated, because Minari's episodes must end.

    Args:
        dataset_id: Minari's name for it, such as `"freecell/tuned-v0"`.
        metadata: Further arguments of `minari.create_dataset_from_buffers`, such as `author`.
        options: The environment's options, as for `Report.transitions`.
    """
    if not isinstance(report, Report):
        raise WrongType(f"create_dataset takes a Report, not {type(report).__name__}")
    options = recorded.env_options(report._settings, **options)
    blocks = list(chunks.missing_chunks(len(report), (), _GAMES_AT_ONCE))
    # Every game is checked first, so that a refusal leaves no half-written dataset.
    for rows in blocks:
        recorded.episodes(report._recorded(rows), options)
    env = gymnasium.make("FreeCell-v1", **options)
    defaults = {
        "eval_env": env,
        "algorithm_name": report._label,
        "description": str(report),
        "jpeg_encoding": False,
    }
    episodes: Any = (
        episode for rows in blocks for episode in _episodes(report._recorded(rows), options)
    )
    return minari.create_dataset_from_buffers(
        dataset_id, episodes, env=env, **defaults | (metadata or {})
    )


def _episodes(games: recorded.Recorded, options: dict[str, Any]) -> Iterator[EpisodeBuffer]:
    played = recorded.episodes(games, options)
    observations = played.positions.observe(options["observation"])
    stops = [*played.starts[1:].tolist(), len(observations)]
    for index, (start, stop) in enumerate(zip(played.starts.tolist(), stops, strict=True)):
        if stop == start + 1:
            continue
        terminated, truncated = (
            played.terminated[start + 1 : stop],
            played.truncated[start + 1 : stop],
        )
        truncated[-1] |= not terminated[-1]
        game = games.deals.game(index, "off")
        deal = {"board": str(game)} if game.deal is None else {"deal": game.deal}
        episode: dict[str, Any] = {
            "seed": game.seed,
            "options": deal if game.seed is None else None,
            "observations": observations[start:stop],
            "actions": played.actions[start : stop - 1],
            "rewards": played.rewards[start + 1 : stop],
            "terminations": terminated,
            "truncations": truncated,
            "infos": {"action_mask": played.masks[start:stop].view(np.int8)},
        }
        yield EpisodeBuffer(**episode)
