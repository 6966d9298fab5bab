"""The best-first searches under a policy, and diverse search, against a slow model of them."""

import collections
import itertools
import math
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import freecell as fc

RULES = fc.Rules(cells=1, columns=4, ranks=5)
DEALS = {"seeds": range(16), "rules": RULES, "max_nodes": 60, "record": True}
SEARCHES = ["best-first", "diverse", "levin"]
# What a lookalike costs a policy, in units of its scores.
LOOKALIKE = 0.375


def hashed(rows, size):
    """Arbitrary numbers that depend on each row alone. Sums of them are exact as float32."""
    seeds = [zlib.crc32(row.tobytes()) for row in rows]
    return (
        np.array([np.random.default_rng(seed).integers(4096, size=size) for seed in seeds]) / 1024
    )


def score(observations, masks):
    return hashed(observations, 260)


def value(positions):
    return hashed(positions.observe("cards"), ())


def stage(position):
    """The cards home, and those that lie on a card which they do not fit."""
    game = position[0]
    pairs = [pair for column in game.columns for pair in itertools.pairwise(column)]
    is_red = [False, True, True, False]
    return game.foundations, frozenset(
        card
        for under, card in pairs
        if under // 4 != card // 4 + 1 or is_red[under % 4] == is_red[card % 4]
    )


def model(seed, costs_of, lookalike):
    """The status and nodes of one search, and its win. `costs_of` prices a node's children."""
    position, line, total = fc.Positions(seeds=[seed], rules=RULES), [], 0.0
    entered, reached, waiting, expanded = set(), set(), [], collections.Counter()
    nodes = -1
    while True:
        nodes += 1
        if position.won[0]:
            return "solved", nodes, line
        if nodes == DEALS["max_nodes"]:
            return "unknown", nodes, None
        entered.add(position.keys()[0])
        expanded[stage(position)] += 1
        children, _, actions = position.expand()
        keys = children.keys().tolist()
        is_new = np.array([key not in entered | reached for key in keys], bool)
        # A heuristic may score a child again, but a policy is asked only about new positions.
        reached.update(keys if costs_of is not values else ())
        children, actions = children[is_new], actions[is_new].tolist()
        costs = costs_of(position, children, actions, total, len(line) + 1) if actions else []
        for row, (action, (cost, own_total)) in enumerate(zip(actions, costs, strict=True)):
            child, cost = children[[row]], -math.inf if children.won[row] else cost
            waiting.append((cost, -nodes, action, stage(child), child, [*line, action], own_total))
        waiting = [entry for entry in waiting if entry[4].keys()[0] not in entered]
        if not waiting:
            return "unsolvable", nodes + 1, None
        best = min(
            waiting, key=lambda entry: (entry[0] + lookalike * expanded[entry[3]], entry[1:3])
        )
        position, line, total = best[4:]


def regrets(position, children, actions, total, steps):
    scores = score(position.observe("cards"), None)[0, actions]
    return [(total + regret,) * 2 for regret in scores.max() - scores]


def lengths_over_probabilities(position, children, actions, total, steps):
    odds = np.exp(score(position.observe("cards"), None)[0, actions])
    totals = total - np.log(odds / odds.sum())
    return zip(np.log(steps) + totals, totals, strict=True)


def values(position, children, actions, total, steps):
    return [(cost, 0) for cost in value(children) + 0.25 * steps]


@pytest.mark.parametrize(
    ("agent", "search", "costs_of", "lookalike"),
    [
        (fc.Policy(score, observation="cards"), "best-first", regrets, 0),
        (fc.Policy(score, observation="cards"), "diverse", regrets, LOOKALIKE),
        (fc.Policy(score, observation="cards"), "levin", lengths_over_probabilities, 0),
        (fc.Heuristic(value, step_cost=0.25), "best-first", values, 0),
        (fc.Heuristic(value, step_cost=0.25), "diverse", values, 0.75),
    ],
)
def test_a_search_expands_what_its_model_does(agent, search, costs_of, lookalike):
    rows = fc.evaluate(agent, search=search, **DEALS).table.to_pylist()
    assert {row["status"] for row in rows} == {"solved", "unsolvable", "unknown"}
    for row in rows:
        win = row["actions"] if row["status"] == "solved" else None
        assert (row["status"], row["nodes"], win) == model(row["seed"], costs_of, lookalike)


def test_least_regret_starts_as_the_policy_plays_and_then_wins_more():
    deals = {"seeds": fc.SUITES["two-cells"]["seeds"][:12], "rules": {"cells": 2}, "record": True}
    played = fc.evaluate(fc.Policy("baseline"), **deals)
    searched = fc.evaluate(fc.Policy("baseline"), search="best-first", max_nodes=300, **deals)
    assert searched.win_rate > played.win_rate > 0
    for plain, found in zip(played.table.to_pylist(), searched.table.to_pylist(), strict=True):
        if found["status"] == "solved" and found["nodes"] == found["steps"]:
            assert found["actions"][0] == plain["actions"][0]
    assert any(row["nodes"] == row["steps"] for row in searched.table.to_pylist())


@pytest.mark.parametrize("search", SEARCHES)
def test_an_exhausted_search_is_a_proof(search):
    deals = {"seeds": range(40), "rules": RULES}
    policy = fc.Policy(lambda _, masks: np.zeros(masks.shape), observation="cards")
    report = fc.evaluate(policy, search=search, record=True, **deals)
    assert report.table["status"].to_pylist() == fc.solve_many(**deals).status.tolist()
    assert all(report.replay(row).won for row in np.flatnonzero(fc.solve_many(**deals).moves))


@pytest.mark.parametrize("search", SEARCHES)
def test_results_depend_on_no_chunk_or_executor_and_a_run_resumes(search, tmp_path):
    policy = fc.Policy(score, observation="cards")
    options = DEALS | {"search": search, "name": "hashed"}
    whole = fc.evaluate(policy, **options).table
    with ThreadPoolExecutor(2) as executor:
        assert fc.evaluate(policy, executor=executor, chunk_size=3, **options).table == whole
    fc.evaluate(policy, out=tmp_path, chunk_size=5, **options)
    min(tmp_path.glob("part-*")).unlink()
    assert fc.evaluate(policy, out=tmp_path, **options).table == whole


@pytest.mark.parametrize("search", SEARCHES)
def test_each_row_gets_the_state_of_its_parent(search):
    depths, reused = [], np.zeros(16, np.int64)

    def remember(observations, masks, context):
        if context.state is not None:
            parents, (steps,) = context.state["positions"], context.state["steps"]
            assert (context.steps == steps + 1).all()
            children, parent_of, _ = parents.expand()
            assert len(
                set(parent_of[children.keys() == context.positions.keys()[parent_of]])
            ) == len(masks)
        reused[: len(masks)] = context.steps
        context.state = {"positions": context.positions, "steps": (reused[: len(masks)],)}
        context.add_nodes(0)
        depths.append(context.steps[0])
        return score(observations, masks)

    found = fc.evaluate(
        fc.Policy(remember, observation="cards", context=True), search=search, **DEALS
    )
    assert (
        found.table
        == fc.evaluate(fc.Policy(score, observation="cards"), search=search, **DEALS).table
    )
    assert min(np.diff(depths)) < 0


def test_nodes_that_the_function_adds_count_against_the_budget():
    def dear(observations, masks, context):
        context.add_nodes(3)
        return score(observations, masks)

    options = DEALS | {"search": "best-first"}
    cheap = fc.evaluate(fc.Policy(score, observation="cards"), **options).table.to_pylist()
    policy = fc.Policy(dear, observation="cards", context=True)
    rows = fc.evaluate(policy, **options | {"max_nodes": 160}).table.to_pylist()
    expected = [
        4 * row["nodes"] for row in cheap if row["status"] == "solved" and row["nodes"] <= 40
    ]
    assert [row["nodes"] for row in rows if row["status"] == "solved"] == expected != []


@pytest.mark.parametrize("search", SEARCHES)
def test_infinite_scores_break_no_search(search):
    def extreme(observations, masks):
        return np.choose((score(observations, masks) % 3).astype(int), [-np.inf, 0, np.inf])

    options = DEALS | {"max_nodes": 10_000, "search": search}
    policy = fc.Policy(extreme, observation="cards", temperature=1e-300)
    statuses = fc.evaluate(policy, **options).table["status"].to_pylist()
    assert statuses == fc.solve_many(seeds=DEALS["seeds"], rules=RULES).status.tolist()


def test_a_search_needs_scores_and_levin_needs_a_policy():
    with pytest.raises(ValueError, match="need scores"):
        fc.evaluate(fc.Policy(lambda _, mask: mask.argmax(axis=1)), search="levin", **DEALS)
    with pytest.raises(ValueError, match="search must be one of"):
        fc.evaluate(fc.Heuristic("tuned"), search="levin", **DEALS)
    with pytest.raises(ValueError, match="the search of a Policy must be one of"):
        fc.evaluate(fc.Policy("baseline"), search="a-star", **DEALS)
    with pytest.raises(ValueError, match="a Policy plays with no search"):
        fc.evaluate(fc.Policy("baseline"), search="greedy", **DEALS)


@pytest.mark.parametrize("source", ["tips", {"blockers": 1}, lambda found: np.zeros(len(found))])
def test_diverse_search_is_refused_where_it_would_be_plain_best_first(source):
    with pytest.raises(ValueError, match="needs a step_cost"):
        fc.evaluate(fc.Heuristic(source), search="diverse", **DEALS)
