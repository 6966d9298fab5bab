"""`Runs`, and what `compare` pairs and says."""

import io
import math
import pickle

import matplotlib
import numpy as np
import pytest
from doc_blocks import ROOT
from matplotlib import pyplot
from scipy import special, stats

import freecell as fc
from freecell._evaluation import crossed

matplotlib.use("Agg")
RULES = fc.Rules(cells=1, columns=5, ranks=5)
RANDOM = fc.Policy("random")
SEEDS = range(60)


def played(rng_seed=0, **options):
    defaults = {"rules": RULES, "name": f"run-{rng_seed}"}
    deals = {} if "boards" in options else {"seeds": SEEDS}
    return fc.evaluate(RANDOM, rng_seed=rng_seed, **defaults | deals | options)


def scripted(games, key="seeds", **options):
    """A report of games given as (seed, whether it is won), on a deck that is quick to solve."""
    rules, seeds = fc.Rules(columns=4, ranks=3), [seed for seed, _ in games]
    solutions = fc.solve_many(seeds=seeds, rules=rules, autoplay="off")
    actions = [each.actions if won else [] for each, (_, won) in zip(solutions, games, strict=True)]
    deals = seeds if key == "seeds" else [fc.Game(seed=seed, rules=rules) for seed in seeds]
    return fc.Report.from_actions(actions, **{key: deals}, rules=rules, autoplay="off", **options)


def winning(count, network=None):
    """Reports with a `network` are of different ones, even if they play alike."""
    report = scripted([(seed, seed < count) for seed in range(400)])
    report._settings["weights_hash"] = network
    return report


class Network:
    def __init__(self, seed):
        self.scores = np.random.default_rng(seed).random(260)

    def __call__(self, observations, masks):
        return masks * self.scores

    def _freecell_weights(self):
        return [self.scores]


def trained(seed, **options):
    policy = fc.Policy(Network(seed), observation="cards", temperature=1)
    return fc.evaluate(policy, seeds=SEEDS, rules=RULES, **options)


def figures(found):
    return (found.difference, *found.interval, found.p_value, found.only_first, found.only_second)


def test_runs_come_from_reports_or_folders_and_pickle_without_them(tmp_path):
    reports = [played(seed, out=tmp_path / "runs" / str(seed)) for seed in range(3)]
    runs = fc.Runs(iter([reports[0], tmp_path / "runs/1", str(tmp_path / "runs/2")]))
    assert runs.win_rates.tolist() == [report.win_rate for report in reports]
    assert runs.interval[0] < runs.win_rate == np.mean(runs.win_rates) < runs.interval[1]
    assert str(runs).startswith("3 runs of run-*, on 60 deals")
    assert all(f"{rate:.1%}" in str(runs) for rate in (*runs.win_rates, *runs.interval))
    stored = pickle.dumps(runs)
    (tmp_path / "runs").rename(tmp_path / "gone")
    assert (str(pickle.loads(stored)), len(pickle.loads(stored))) == (str(runs), 3)


def test_stored_runs_and_their_comparison_open():
    runs, found = pickle.loads((ROOT / "tests/data/runs-v2.pickle").read_bytes())
    assert runs.win_rates.tolist() == [played(seed).win_rate for seed in range(3)]
    again = fc.compare(runs, played(3, max_steps=9))
    # A comparison keeps the p that its release gave.
    assert str(found) == str(again).replace(f"{again.p_value:.2g}", "2.9e-05")
    assert figures(found) == pytest.approx(figures(again), abs=1e-3)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (lambda: [played()], "at least two reports, not 1"),
        (played, "a list of reports or folders, not Report"),
        (lambda: "runs/*", "a list of reports or folders, not str"),
        (lambda: [played(), 0.5], "not float"),
        (lambda: [played(), played(), played(seeds=range(1, 61))], "different deals"),
        (lambda: [played(), played(rules=fc.Rules())], "different deals"),
    ],
)
def test_runs_refuse(given, cause):
    with pytest.raises(ValueError, match=cause):
        fc.Runs(given())


def test_runs_under_two_protocols_are_refused():
    with pytest.raises(ValueError, match="step limit: 300 against 9"):
        fc.Runs([played(), played(1), played(2, max_steps=9)])
    handed_in = fc.Report.from_actions([[]] * 60, seeds=SEEDS, rules=RULES, max_steps=300)
    unmasked = fc.evaluate(fc.Policy("random", mask_repeats=False), seeds=SEEDS, rules=RULES)
    with pytest.raises(ValueError, match="mask_repeats: False against True"):
        fc.Runs([handed_in, played(), unmasked])


def test_one_network_or_folder_twice_is_refused(tmp_path):
    played(out=tmp_path, chunk_size=7)
    for given, cause in [
        ([trained(0), trained(1), trained(0, rng_seed=1, name="again")], "same weights"),
        ([tmp_path, played(1), tmp_path], "played every game alike"),
        ([tmp_path, played(name="again")], "played every game alike"),
        ([winning(0), winning(0)], "played every game alike"),
    ]:
        with pytest.raises(ValueError, match=f"given twice.*{cause}.*rng_seed is 0 by default"):
            fc.Runs(given)
    assert fc.Runs(scripted([(0, False)], name=name) for name in "ab").win_rate == 0


def test_a_run_on_both_sides_is_refused():
    runs = fc.Runs([trained(0), trained(1)])
    for other in (runs, fc.Runs([trained(2), trained(1, rng_seed=5)]), trained(0)):
        with pytest.raises(ValueError, match="given twice"):
            fc.compare(other, runs)
    beams = fc.Runs(trained(seed, search="beam", beam_width=8) for seed in range(2))
    assert fc.compare(beams, runs).difference > 0


def test_stored_runs_open_even_if_they_would_now_be_refused():
    """Release 0.3.0 stored one run twice, and a third with another step limit."""
    runs = pickle.loads((ROOT / "tests/data/runs-doubled-v2.pickle").read_bytes())
    reports = [played(), played(), played(1, max_steps=9)]
    assert runs.win_rates.tolist() == [report.win_rate for report in reports]
    assert str(pickle.loads(pickle.dumps(runs))) == str(runs)


@pytest.mark.parametrize("count", [0, 3, 200, 400])
def test_networks_that_play_alike_say_what_one_says(count):
    report = winning(count, "fixed")
    runs = fc.Runs(winning(count, network) for network in "abcde")
    assert runs.interval == pytest.approx(report.interval, abs=3e-4)
    found = fc.compare(runs, report)
    assert (found.difference, found.p_value) == (0, 1)
    assert -0.01 < found.interval[0] < 0 < found.interval[1] < 0.01


def test_two_networks_can_differ_where_their_methods_do_not():
    first, second = (
        [winning(count) for count in counts]
        for counts in ((150, 260, 190, 230, 210), (240, 130, 170, 200, 220))
    )
    assert fc.compare(first[0], second[0]).p_value < 1e-20
    one, other = fc.Runs(first), fc.Runs(second)
    found = fc.compare(one, other)
    welch = stats.ttest_ind(one.win_rates, other.win_rates, equal_var=False)
    assert found.difference == pytest.approx(0.04)
    assert found.p_value == pytest.approx(welch.pvalue, abs=0.02)
    assert found.interval == pytest.approx(welch.confidence_interval(), abs=0.02)
    assert "over training seeds and deals" in str(found)


@pytest.mark.parametrize(
    ("counts", "fixed"), [((300, 320, 310), 250), ((400, 400), 0), ((1, 5), 2)]
)
def test_runs_against_a_report_in_either_order(counts, fixed):
    runs, report = fc.Runs(map(winning, counts, "abc")), winning(fixed)
    found, reverse = fc.compare(runs, report), fc.compare(report, runs)
    difference, low, high, p_value, ahead, behind = figures(found)
    assert figures(reverse) == pytest.approx((-difference, -high, -low, p_value, behind, ahead))
    assert -1 <= low < difference == pytest.approx(runs.win_rate - report.win_rate)
    assert difference <= high <= 1
    assert (p_value < 0.05) == (low > 0) == (fixed != 2)
    assert (ahead, behind) == (max(counts) - fixed, max(fixed - min(counts), 0))


def simulate(rate, of_training, trials, deals=400, runs=5):
    """How often the interval covers, two equal methods differ, and one differs from a fixed agent.

    A game is won if a sum of normal effects is above 0: the deal's, the method's on that deal, the
    run's, and the game's own. So the true win rate is `rate`.
    """
    rng, found = np.random.default_rng(0), np.zeros(3)

    def method(ease, of_training, runs):
        centre = special.ndtri(rate) * math.sqrt(2.09 + of_training**2)
        shared = centre + ease + rng.normal(0, 0.3, deals)
        return 1.0 * (rng.normal(shared + rng.normal(0, of_training, (runs, 1))) > 0)

    for _ in range(trials):
        ease = rng.normal(size=deals)
        first, second = method(ease, of_training, runs), method(ease, of_training, runs)
        low, high = crossed.rate_interval(first, np.full(deals, 1 / deals), first.mean())
        assert 0 <= low < high <= 1
        found[0] += low <= rate <= high
        for index, other in enumerate((second, method(ease, 0, 1)), 1):
            paired = crossed.paired(first, other)
            assert (paired.p_value < 0.05) != (paired.interval[0] <= 0 <= paired.interval[1])
            found[index] += paired.p_value < 0.05
    return found / trials


@pytest.mark.parametrize(
    ("rate", "of_training"), [(0.5, 0), (0.5, 0.15), (0.8, 0.4), (0.01, 0.4), (0.998, 0.15)]
)
def test_five_runs_keep_their_coverage_and_equal_methods_seldom_differ(rate, of_training):
    covered, *differed = simulate(rate, of_training, trials=1000)
    assert covered >= 0.92
    assert max(differed) <= 0.07


def test_runs_near_99_percent_with_a_wide_spread_keep_their_coverage():
    covered, *differed = simulate(0.99, 0.6, trials=1000, deals=2000)
    assert covered >= 0.92
    assert max(differed) <= 0.07


def test_the_plot_shows_each_run_and_keeps_names_as_text():
    runs = fc.Runs(played(seed, name=f"$a^$ {seed}") for seed in range(4))
    figure = runs.plot(fixed := played(9, name="_fixed"))
    figure.savefig(io.BytesIO(), dpi=30)
    (axes,) = figure.axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["4 runs of $a^$ *", "_fixed"]
    interval, dots, fixed_interval = axes.collections
    assert dots.get_offsets()[:, 0].tolist() == runs.win_rates.tolist()
    assert tuple(interval.get_segments()[0][:, 0]) == runs.interval
    assert tuple(fixed_interval.get_segments()[0][:, 0]) == fixed.interval
    pyplot.close(figure)


@pytest.mark.parametrize("key", ["seeds", "boards"])
def test_listed_tries_are_paired_by_deal_and_each_deal_counts_once(key):
    tries = scripted([(7, False), *[(3, True)] * 8, (7, False)], key)
    once = scripted([(3, False), (7, False)], key)
    found = fc.compare(tries, once)
    assert figures(found) == figures(fc.compare(scripted([(3, True), (7, False)], key), once))
    assert found.difference == 0.5 == -fc.compare(once, tries).difference
    fewer = scripted([(3, True), (7, False)], key)
    assert fc.compare(fc.Runs([tries, fewer]), once).difference == 0.5
    assert "on 2 deals" in str(found)
    with pytest.raises(ValueError, match="different deals: of 2 and 2, they share 1"):
        fc.compare(tries, scripted([(3, False), (8, False)], key))


def test_listed_tries_compare_as_repeats_do():
    repeated, other = played(repeats=3, record=True), played(1, repeats=2)
    table = repeated.table.take(np.random.default_rng(0).permutation(180))
    listed = fc.Report.from_actions(table["actions"], seeds=table["seed"].to_numpy(), rules=RULES)
    assert figures(fc.compare(listed, other)) == pytest.approx(figures(fc.compare(repeated, other)))


def test_reports_with_one_list_still_weigh_a_deal_by_its_listings():
    first, second = (scripted([(3, won)] * 8 + [(7, False)] * 2) for won in (True, False))
    assert fc.compare(first, second).difference == 0.8


def tuned(**options):
    return fc.evaluate(fc.Heuristic("tuned"), seeds=SEEDS, rules=RULES, **options)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (lambda: played(5, repeats=2), []),
        (lambda: tuned(search="greedy"), []),
        (lambda: played(autoplay="off"), ["autoplay: safe against off"]),
        (lambda: played(max_steps=1000), ["step limit: 300 against 1,000"]),
        (
            lambda: fc.evaluate(fc.Policy("random", mask_repeats=False), seeds=SEEDS, rules=RULES),
            ["mask_repeats: True against False"],
        ),
        (
            lambda: tuned(search="beam", beam_width=4, max_nodes=50),
            ["step limit: 300 against none", "search: none against beam of 4 (up to 50 nodes)"],
        ),
        (
            lambda: fc.Report.from_actions([[]] * 60, seeds=SEEDS, rules=RULES),
            ["step limit: 300 against none"],
        ),
    ],
)
def test_the_summary_says_where_the_protocols_differ(other, expected):
    for first in (played(), fc.Runs([played(), played(1)])):
        lines = str(fc.compare(first, other())).splitlines()[4:]
        assert lines == [f"  protocol    differs in {matter}" for matter in expected]
