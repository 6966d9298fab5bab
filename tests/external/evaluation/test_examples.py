"""The evaluation examples and benchmark, on small inputs."""

import json
import subprocess
import sys

from doc_blocks import ROOT

import freecell as fc
from freecell._cli import main


def run(script, *arguments):
    command = [sys.executable, ROOT / script, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_own_search_wins():
    assert "Won deal 617" in run("examples/own_search.py")


def test_the_tree_search_beats_its_network_and_passes_the_audit(tmp_path):
    run("examples/mcts.py", "--deals", "40", "--out", tmp_path)
    searched, suite = fc.Report.load(tmp_path), fc.SUITES["two-cells"]
    plain = fc.evaluate(fc.Policy("baseline"), seeds=suite["seeds"][:40], rules=suite["rules"])
    assert searched.win_rate > plain.win_rate
    assert searched.table["nodes"].to_numpy().sum() > 5 * searched.table["steps"].to_numpy().sum()
    assert main(["audit", str(tmp_path)]) == 0


def test_the_benchmark_of_positions_runs():
    assert "all three" in run("benches/positions.py", "--rounds", "1")


def test_evolution_improves_on_where_it_starts(tmp_path):
    saved = tmp_path / "weights.json"
    options = ["--generations", 10, "--deals", 20, "--last-deal", 100, "--save", saved]
    assert "of 100 deals" in run("examples/evolve_heuristic.py", *options)
    evolved, start = (
        fc.evaluate(heuristic, seeds=fc.TEST_SEEDS[:500], max_nodes=300)
        for heuristic in (fc.Heuristic(**json.loads(saved.read_text())), fc.Heuristic("tips"))
    )
    assert fc.compare(evolved, start).interval[0] > 0


def test_a_small_survey_is_near_the_published_table(tmp_path):
    options = ["--seeds", 2000, "--scale", 0.04, "--variant-nodes", 20_000]
    output = run("examples/survey.py", *options, "--plot", tmp_path / "survey.png")
    rows = [line.split("|")[1:-1] for line in output.splitlines() if line.startswith("| ")][1:]
    assert len(rows) == 8
    for *_, interval, published in rows:
        low, high = map(float, interval.split("to"))
        slack = (high - low) / 2  # eight 95% intervals would not all hold
        assert low - slack < float(published) < high + slack
        assert high - low < 50
    assert (tmp_path / "survey.png").read_bytes().startswith(b"\x89PNG")


def test_the_benchmarks_peer_plays_the_same_game():
    code = "import evaluation; evaluation.check_peer()"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "benches", check=True)
