"""The solver against published lists. FREECELL_WHOLE=1 checks them whole, in some 15 minutes."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from replay import assert_wins

import freecell as fc

REFERENCE = Path(os.environ["FREECELL_REFERENCE"])
WHOLE = os.environ.get("FREECELL_WHOLE") == "1"
IMPOSSIBLE = np.loadtxt(REFERENCE / "impossible-deals.txt", np.int64)
FEWEST_CELLS = np.loadtxt(REFERENCE / "minimal-cells.txt", np.int64)


def test_of_the_first_32000_only_11982_is_lost_and_the_rest_replay():
    for deal, solution in enumerate(fc.solve_many(deals=range(1, 32001)), 1):
        if deal == 11982:
            assert solution.status == "unsolvable"
        else:
            assert_wins(fc.Game(deal=deal), solution, "safe")


@pytest.mark.parametrize(("cells", "solvable"), [(0, 69), (1, 6289), (2, 25381), (3, 31801)])
def test_fewer_cells_deal_for_deal(cells, solvable):
    deals, fewest = (FEWEST_CELLS if WHOLE else FEWEST_CELLS[12_500:12_800]).T
    assert np.count_nonzero(FEWEST_CELLS[:, 1] <= cells) == solvable
    status = fc.solve_many(deals=deals.copy(), rules=fc.Rules(cells=cells)).status
    assert status.tolist() == np.where(fewest <= cells, "solved", "unsolvable").tolist()


def test_fewest_cells_deal_for_deal():
    deals, fewest = (FEWEST_CELLS if WHOLE else FEWEST_CELLS[11_950:12_000]).T
    assert fc.fewest_cells(deals=deals.copy()).tolist() == fewest.tolist()


def test_the_first_million_leave_none_unknown():
    for start in range(1, 1_000_001, 50_000) if WHOLE else [480_001]:
        deals = np.arange(start, start + 50_000)
        expected = np.where(np.isin(deals, IMPOSSIBLE), "unsolvable", "solved")
        assert fc.solve_many(deals=deals).status.tolist() == expected.tolist()


def test_a_sample_of_impossible_deals_is_proved():
    deals = random.Random(0).sample(IMPOSSIBLE.tolist(), 1000 if WHOLE else 200)
    assert min(deals) < 2**31 < 2**32 < max(deals)
    assert set(fc.solve_many(deals=deals).status) == {"unsolvable"}


# The first is famously hard. The second fills the complete searches' tables, and needs a beam.
@pytest.mark.parametrize(("deal", "cells"), [(94717719, 4), (6407, 2)])
def test_the_hardest_deals_are_solved(deal, cells):
    game = fc.Game(deal=deal, rules=fc.Rules(cells=cells))
    assert_wins(game, fc.solve(game))


@pytest.mark.parametrize(("deal", "cells"), [(27962, 0), (12772, 1), (25887, 1), (982, 2)])
def test_the_default_budget_proves_the_largest_deals(deal, cells):
    assert fc.solve(fc.Game(deal=deal, rules=fc.Rules(cells=cells))).status == "unsolvable"
