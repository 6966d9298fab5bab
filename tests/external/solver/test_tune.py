"""tools/tune.py, which tunes the solver's weights."""

import runpy

import numpy as np
import pytest
from doc_blocks import ROOT

TUNE = runpy.run_path(str(ROOT / "tools/tune.py"))
SEEDS = np.arange(2**40, 2**40 + 200)


@pytest.mark.parametrize(("column", "kind"), [("suit", "macro"), ("short", "feature")])
def test_tuning_mends_a_spoilt_weight(column, kind):
    problem = TUNE[f"{kind}_problem"](column, SEEDS)
    shipped = TUNE["read_table"](problem.table)[column]
    spoilt = shipped | {"empty_columns": -3 * shipped["empty_columns"] + problem.size}
    tuned = TUNE["tune"](problem, spoilt, generations=6, deals=10, step=0.5)
    costs = [problem.cost(weights, problem.seeds) for weights in (shipped, tuned, spoilt)]
    assert costs == sorted(costs)


@pytest.mark.parametrize(("name", "decimals"), [("MACRO_TABLE", 0), ("FEATURE_TABLE", 3)])
def test_a_table_is_written_as_it_was_read(name, decimals, tmp_path):
    TUNE["write_table"](tmp_path / "table", TUNE["read_table"](TUNE[name]), decimals)
    assert (tmp_path / "table").read_text() == TUNE[name].read_text()
