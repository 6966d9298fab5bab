"""Files of the policy-and-value network: NumPy archives of its PyTorch parameters and its rules."""

import io
import json
import zipfile
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freecell._agents.card_rows import INPUTS, WITHOUT_DIG
from freecell._core import CARD_FEATURES, REACH_FEATURES, Rules, as_rules
from freecell._support.files import File, check_path, check_writable, write_whole

FORMAT_VERSION = 3
_FEATURES = {1: CARD_FEATURES, 2: REACH_FEATURES, 3: REACH_FEATURES}

Weights = dict[str, NDArray[np.float32]]


class Saved(NamedTuple):
    parameters: Weights
    rules: Rules | None
    """The game that the network is wired for. Files before version 3 do not say."""


def write(weights: Weights, rules: Rules, file: File) -> None:
    """Stores the weights in half precision, whole or not at all."""
    path, content = check_writable("file", path_of(file)), io.BytesIO()
    with np.errstate(over="ignore"):
        arrays: dict[str, Any] = {name: a.astype(np.float16) for name, a in weights.items()}
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite in half precision, so {path} was not written")
    arrays |= {"features": REACH_FEATURES, "rules": json.dumps(rules._arguments())}
    np.savez(content, format_version=FORMAT_VERSION, **arrays)
    write_whole(path, content.getvalue())


def path_of(file: File) -> Path:
    """A name without a suffix gets `.npz`, unless it is that of a file."""
    path = check_path("file", file)
    return path if path.suffix or path.is_file() else path.with_suffix(".npz")


def is_archive(path: Path) -> bool:
    """Whether this file is from `write`, whatever its name."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "format_version.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def read(file: File) -> Saved:
    """The network in a file of any version."""
    if not is_archive(path := path_of(file)):
        raise ValueError(f"{path} is damaged, or is not from CardNetwork.save")
    try:
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    version = arrays.pop("format_version").item()
    if version not in _FEATURES:
        raise ValueError(
            f"the weights have format version {version}, but this release reads 1 to "
            f"{FORMAT_VERSION}"
        )
    if tuple(arrays.pop("features")) != _FEATURES[version]:
        raise ValueError("the weights were trained on other card features than this release has")
    rules = as_rules(json.loads(arrays.pop("rules").item())) if version >= 3 else None
    return Saved(upgraded({name: a.astype(np.float32) for name, a in arrays.items()}), rules)


def shipped() -> Saved:
    """The network of the baseline."""
    with resources.as_file(resources.files("freecell") / "baseline-v2.npz") as path:
        return read(path)


def blocks(names: Iterable[str]) -> int:
    """How many blocks the network with these weights has."""
    return sum(name.startswith("own.") for name in names)


def upgraded(weights: Weights) -> Weights:
    """Fills in with zeros what version 1 lacks, so that its scores stay the same.

    That is the inputs from the dig, the score for covering a card and, in a file, the value.
    """
    width, inputs = weights["first.weight"].shape
    if inputs != WITHOUT_DIG.sum():
        return weights
    first = np.zeros((width, INPUTS), np.float32)
    first[:, WITHOUT_DIG] = weights["first.weight"]
    no_value = {
        # With zeros here too, no gradient would ever reach the value.
        "value.0.weight": np.eye(width, dtype=np.float32),
        "value.0.bias": np.zeros(width, np.float32),
        "value.2.weight": np.zeros((1, width), np.float32),
        "value.2.bias": np.zeros(1, np.float32),
    }
    widened = {
        "first.weight": first,
        "policy.weight": np.pad(weights["policy.weight"], ((0, 1), (0, 0))),
        "policy.bias": np.pad(weights["policy.bias"], (0, 1)),
    }
    return no_value | weights | widened
