"""What a result cost: its nodes, declared or not, its seconds, and its curve."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from doc_blocks import ROOT
from matplotlib import pyplot

import freecell as fc
from freecell._cli import main
from freecell._evaluation import job

matplotlib.use("Agg")
SMALL = {"seeds": range(40), "rules": fc.Rules(cells=2, columns=6, ranks=7)}
TUNED = fc.Heuristic("tuned")


def looking_ahead(count=None):
    """A policy that scores each child. `count` gives the nodes to add, from the positions."""

    def act(observations, masks, context):
        children, parents, actions = context.positions.expand()
        scores = np.zeros(masks.shape)
        scores[parents, actions] = -TUNED(children)
        if count:
            context.add_nodes(count(context.positions))
        return scores

    return fc.Policy(act, observation="cards", context=True)


def legal_moves(positions):
    return positions.action_mask().sum(axis=1)


def column(report, name):
    return report.table[name].to_pylist()


def test_the_nodes_are_the_steps_and_what_was_added(tmp_path):
    report = fc.evaluate(looking_ahead(legal_moves), **SMALL, record=True)
    for row, game in enumerate(report.table.to_pylist()):
        before = [report.replay(row, step) for step in range(game["steps"])]
        assert game["nodes"] == sum(1 + len(each.legal_actions()) for each in before)
    with ThreadPoolExecutor(2) as executor:
        options = {"executor": executor, "chunk_size": 7, "out": tmp_path, "name": "policy"}
        fc.evaluate(looking_ahead(legal_moves), **SMALL, record=True, **options)
    for again in (fc.Report.load(tmp_path), pickle.loads(pickle.dumps(report))):
        assert (again.table, str(again)) == (report.table, str(report))
    assert "(solved deals), self-reported" in str(report)
    said = str(fc.compare(fc.evaluate(TUNED, **SMALL), report))
    assert said.endswith("\n  nodes       self-reported by the second")
    assert "by the first" not in said


def test_calls_add_up_and_one_number_is_for_every_row():
    def act(observations, masks, context):
        context.add_nodes(2)
        context.add_nodes([3] * len(masks))
        return masks.argmax(axis=1)

    report = fc.evaluate(fc.Policy(act, context=True), **SMALL)
    assert column(report, "nodes") == [6 * steps for steps in column(report, "steps")]


@pytest.mark.parametrize(
    ("counts", "cause"),
    [(-1, "from 0"), (10**13, "from 0"), (1.5, "integers"), (None, "integers"), ([1], "40 of")],
)
def test_bad_counts_are_refused(counts, cause):
    with pytest.raises(ValueError, match=cause):
        fc.evaluate(looking_ahead(lambda _: counts), **SMALL)
    if counts is not None:
        with pytest.raises(ValueError, match=cause):
            fc.Report.from_actions([[]] * 40, **SMALL, nodes=counts)


@pytest.mark.parametrize("options", [{}, {"search": "beam", "beam_width": 2}])
def test_a_function_that_could_search_and_does_not_count_has_no_cost(options, tmp_path):
    fc.evaluate(looking_ahead(), **SMALL, **options, out=tmp_path, name="mine")
    report = fc.Report.load(tmp_path)
    assert column(report, "nodes") == [None] * 40
    assert "nodes       not counted" in str(report)
    with pytest.raises(ValueError, match="not counted"):
        report.curve()
    figure = report.plot(fc.evaluate(TUNED, **SMALL))
    assert [len(axes.lines) for axes in figure.axes] == [1, 2]
    pyplot.close(figure)


def test_a_function_that_never_reads_the_positions_costs_its_steps():
    policy = fc.Policy(lambda _, masks, context: masks.argmax(axis=1), context=True)
    report = fc.evaluate(policy, **SMALL)
    assert column(report, "nodes") == column(report, "steps")
    assert "nodes" not in str(report)


@pytest.mark.parametrize(
    "options", [{}, {"search": "beam", "beam_width": 3}], ids=["own", "in a beam"]
)
def test_a_game_is_won_within_a_budget_only_if_it_cost_no_more(options, tmp_path, capsys):
    policy = looking_ahead(legal_moves)
    ample = fc.evaluate(policy, **SMALL, **options, max_nodes=10**5).table.to_pylist()
    budget = int(np.median([game["nodes"] for game in ample if game["status"] == "solved"]))
    report = fc.evaluate(
        policy, **SMALL, **options, max_nodes=budget, record=True, out=tmp_path, name="mine"
    )
    for game, whole in zip(report.table.drop("actions").to_pylist(), ample, strict=True):
        if whole["nodes"] <= budget:
            assert game == whole
        else:
            assert (game["status"], budget < game["nodes"] < budget + 100) == ("unknown", True)
    assert main(["audit", str(tmp_path)]) == 0
    assert "its nodes are self-reported" in capsys.readouterr().out


def test_a_budget_takes_the_place_of_the_step_limit():
    def dawdle(observations, masks, context):
        return (masks * np.arange(260)).argmax(axis=1)

    policy = fc.Policy(dawdle, observation="cards", context=True, mask_repeats=False)
    report = fc.evaluate(policy, **SMALL, max_nodes=400)
    assert max(column(report, "steps")) == max(column(report, "nodes")) == 400
    assert str(report).startswith("policy, own search, up to 400 nodes a deal")
    assert "max_steps" not in report.settings


def test_a_budget_needs_a_count():
    with pytest.raises(ValueError, match=r"never called context\.add_nodes"):
        fc.evaluate(looking_ahead(), **SMALL, max_nodes=50)
    with pytest.raises(ValueError, match="max_nodes needs nodes="):
        fc.Report.from_actions([[]] * 40, **SMALL, max_nodes=50)


def test_games_from_elsewhere_have_the_cost_that_is_given():
    played = fc.evaluate(TUNED, **SMALL, record=True)
    games = {"actions": played.table["actions"], **SMALL}
    assert column(fc.Report.from_actions(**games), "nodes") == [None] * 40
    counted = fc.Report.from_actions(**games, nodes=played.table["nodes"])
    assert (counted.curve(), counted.seconds) == (played.curve(), None)
    within = fc.Report.from_actions(**games, nodes=played.table["nodes"], max_nodes=25)
    smaller = fc.evaluate(TUNED, **SMALL, max_nodes=25)
    assert 0 < within.win_rate < played.win_rate
    assert within.curve() == smaller.curve()
    said = str(fc.compare(within, smaller))
    assert "search: own (up to 25 nodes) against best-first (up to 25 nodes)" in said


def test_seconds_are_summed_over_tasks_and_kept(tmp_path, monkeypatch):
    ticks = iter(range(1000))
    monkeypatch.setattr(job, "time", type("Clock", (), {"perf_counter": lambda: next(ticks)}))
    report = fc.evaluate(TUNED, **SMALL, chunk_size=15, out=tmp_path / "run")
    report.save(tmp_path / "copy")
    next((tmp_path / "run").glob("*.parquet")).unlink()
    resumed = fc.evaluate(TUNED, **SMALL, out=tmp_path / "run")
    for each in (report, resumed, fc.Report.load(tmp_path / "copy")):
        assert each.seconds == pytest.approx(3)
    assert pickle.loads(pickle.dumps(resumed)).seconds == pytest.approx(3)


@pytest.mark.parametrize(
    "deals", [{}, {"repeats": 4}, {"seeds": [*range(20), 3, 3, 5], "repeats": 2}]
)
def test_each_row_of_a_curve_is_the_report_of_that_budget(deals):
    options = {"seeds": range(20), "rules": {"ranks": 6}, "chunk_size": 9} | deals
    report = fc.evaluate(fc.Policy("random"), **options)
    rows = report.curve().to_pylist()
    assert len(rows) > 10
    assert (rows[-1]["win_rate"], rows[-1]["low"], rows[-1]["high"]) == (
        report.win_rate,
        *report.interval,
    )
    rate = 0
    for nodes, *found in (row.values() for row in rows):
        smaller = fc.evaluate(fc.Policy("random"), **options, max_steps=nodes)
        assert found == pytest.approx([smaller.win_rate, *smaller.interval])
        assert rate < (rate := smaller.win_rate)


def test_the_curve_of_no_wins_is_one_row():
    report = fc.evaluate(TUNED, seeds=range(9), max_nodes=1)
    low, high = report.interval
    assert report.curve().to_pylist() == [{"nodes": 0, "win_rate": 0, "low": low, "high": high}]


def test_curves_go_on_given_axes_with_their_bands():
    reports = [fc.evaluate(TUNED, **SMALL, max_nodes=budget) for budget in (30, 900)]
    figure, (_, panel) = pyplot.subplots(1, 2)
    assert reports[0].plot(reports[1], axes=panel) is figure
    assert [line.get_xdata()[-1] for line in panel.lines] == [30, 900]
    for band, report in zip(panel.collections, reports, strict=True):
        assert band.get_paths()[0].vertices[:, 1].max() == report.interval[1]
    pyplot.close(figure)


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ({"max_nodes": 30}, [", max_nodes 10000", ", max_nodes 30"]),
        ({"rules": fc.Rules(cells=3, columns=6, ranks=7)}, [", cells 2", ", cells 3"]),
        ({"seeds": range(1, 41)}, [" (1)", " (2)"]),
    ],
)
def test_labels_on_one_plot_differ(options, ends):
    figure = fc.evaluate(TUNED, **SMALL).plot(fc.evaluate(TUNED, **SMALL | options))
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == [f"tuned, best-first{end}" for end in ends]
    pyplot.close(figure)


def test_stored_reports_have_the_cost_that_is_known():
    data = ROOT / "tests/data"
    old = fc.Report.load(data / "run-v2")
    assert (old.seconds, old.curve()["win_rate"][-1].as_py()) == (None, old.win_rate)
    # Release 0.3.0 gave these games their steps for nodes.
    for name in ("handed-in-v2", "looking-ahead-v2"):
        unknown = pickle.loads((data / f"{name}.pickle").read_bytes())
        assert (unknown.win_rate, "not counted" in str(unknown)) == (1, True)
    declared = fc.Report.load(data / "added-v4/own-search")
    uncounted = pickle.loads((data / "added-v4/uncounted_report.pickle").read_bytes())
    assert column(declared, "nodes") == [5 * steps for steps in column(declared, "steps")]
    assert ("self-reported" in str(declared), declared.settings["max_nodes"]) == (True, 500)
    assert (column(uncounted, "nodes"), uncounted.win_rate) == ([None] * 3, 1)
    assert min(declared.seconds, uncounted.seconds) > 0


@pytest.mark.parametrize("option", ["max_steps", "beam_width", "threads"])
def test_a_search_of_ones_own_refuses_a_bad_option_that_it_ignores(option):
    policy = fc.Policy(lambda _, masks, context: masks.argmax(axis=1), context=True)
    with pytest.raises(ValueError, match=f"{option} must be"):
        fc.evaluate(policy, seeds=[0], max_nodes=10, **{option: 0})
