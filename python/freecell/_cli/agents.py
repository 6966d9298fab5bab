"""The heuristic or policy that a command line names."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from freecell._agents import Heuristic, Policy, baseline, weights
from freecell._cli.sources import import_hashed
from freecell._core import Rules

_POLICIES = ("random", "baseline")
_ARCHIVE, _VALUE_NETWORKS = b"PK", (b"FCvn", b"freecell value network ")
_IN_MODULE = re.compile(r"(.+):([^\W\d]\w*)")


@dataclass(frozen=True)
class Agent:
    player: Heuristic | Policy
    name: str
    source_hash: str | None = None


def load(name: str, names_game: bool) -> Agent:
    """A built-in by name, weights from a file, or `module:function`.

    A saved `CardNetwork` keeps its wiring, unless the command names a game for it to play.
    """
    if name in _POLICIES:
        return Agent(Policy(name), name)
    if match := _IN_MODULE.fullmatch(name):
        return _from_module(name, *match.groups())
    if name.endswith(".py"):
        raise ValueError(f"name the agent within the file, as in {name}:policy")
    if name.isidentifier():
        try:
            return Agent(Heuristic(name), name)
        except ValueError as error:
            if not Path(name).is_file():
                others = f"{', '.join(_POLICIES)}, a weights file or module:function"
                raise ValueError(f"{error}; or give {others}") from None
    return Agent(_from_file(Path(name), names_game), Path(name).stem)


def _from_file(path: Path, names_game: bool) -> Heuristic | Policy:
    """The weights in a file, whose kind is told by its content."""
    content = path.read_bytes()
    if content.startswith(_ARCHIVE):
        parameters, rules = weights.read(path)
        return Policy(_CardNetwork(parameters, None if names_game else rules), observation="reach")
    if content.startswith(_VALUE_NETWORKS):
        return Heuristic.load(path)
    example = '{"blockers": 2, "free_cells": -1}'
    try:
        found = json.loads(content)
    except ValueError as error:
        raise ValueError(
            f"{path}: weights must be a saved network, or JSON such as {example}: {error}"
        ) from None
    if not isinstance(found, dict):
        raise ValueError(f"{path}: weights must be a JSON object such as {example}")
    try:
        return _heuristic(found)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


@dataclass(frozen=True, repr=False)
class _CardNetwork:
    """The scores of a saved `CardNetwork`, computed in NumPy as the baseline's are."""

    parameters: weights.Weights
    _freecell_rules: Rules | None
    """Its wiring, or `None` if it is to take that of each run."""

    def __call__(self, observations: NDArray[Any], masks: NDArray[Any]) -> NDArray[Any]:
        rules = self._freecell_rules
        return baseline.scores_and_values(observations, masks, rules, self.parameters)[0]

    def _freecell_under(self, rules: Rules) -> "_CardNetwork":
        return replace(self, _freecell_rules=self._freecell_rules or rules)

    def _freecell_weights(self) -> list[NDArray[Any]]:
        return [self.parameters[name] for name in sorted(self.parameters)]


def _heuristic(given: Any) -> Heuristic:
    """A mapping may hold a `step_cost`, beside its weights or beside a `source` that has them."""
    if not isinstance(given, Mapping):
        return Heuristic(given)
    rest = dict(given)
    step_cost = rest.pop("step_cost", None)
    return Heuristic(rest["source"] if list(rest) == ["source"] else rest, step_cost=step_cost)


def _from_module(name: str, where: str, attribute: str) -> Agent:
    module, source_hash = import_hashed(where)
    if not hasattr(module, attribute):
        raise ValueError(f"{where} has no {attribute!r}")
    found = getattr(module, attribute)
    player = found if isinstance(found, Heuristic | Policy) else _heuristic(found)
    return Agent(player, name, source_hash)
