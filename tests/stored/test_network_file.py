"""Version 3 of a `CardNetwork`'s file holds its rules, and older ones leave them open."""

import numpy as np
from doc_blocks import ROOT

import freecell as fc
from freecell._agents import weights


def test_a_file_holds_the_rules_of_its_network():
    """The new sample is the old one, saved again as a network for Eight Off."""
    old, new = (weights.read(ROOT / f"tests/data/added-v{n}/network.npz") for n in (2, 4))
    assert (old.rules, new.rules) == (None, fc.GAMES["eight-off"])
    np.testing.assert_equal(new.parameters, old.parameters)
