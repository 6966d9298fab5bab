"""What `FreeCell-v0` and `FreeCell-v1` return never changes."""

import json

import pytest
from doc_blocks import ROOT
from released_env import CASES, digest

DIGESTS = json.loads((ROOT / "tests/data/env-digests.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_the_env_returns_what_the_first_release_did(case):
    assert digest(case) == DIGESTS[case]


@pytest.mark.parametrize("mode", ["single", "NEXT_STEP", "SAME_STEP", "DISABLED"])
def test_v1_differs_from_v0_in_masking_repeats_by_default(mode):
    assert digest(f"{mode}/repeats", "FreeCell-v1", {}) == DIGESTS[f"{mode}/repeats"]
    unmasked = digest(f"{mode}/default", "FreeCell-v1", {"mask_repeats": False})
    assert unmasked == DIGESTS[f"{mode}/default"]
