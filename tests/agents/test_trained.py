"""`train_value` as Python wraps it, and what a trained `Heuristic` can do."""

import contextlib
import errno
import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import freecell as fc
from freecell import _core

SMALL = fc.Rules(ranks=4)
POSITIONS = fc.Positions(seeds=range(20), rules={"ranks": 7})
RUN = {"seeds": range(20), "rules": {"ranks": 7}, "search": "greedy"}


def train(steps=8000, **options):
    return fc.train_value(steps, **{"rules": SMALL, "threads": 1} | options)


def scores(heuristic):
    return heuristic(POSITIONS).tolist()


@pytest.fixture(scope="module")
def mine():
    return train()


def test_the_curve_ends_at_the_last_step(mine):
    assert mine.curve.column_names == ["steps", "seconds", "win_rate"]
    last = mine.curve.to_pylist()[-1]
    assert (last["steps"], type(last["steps"]), 0 < last["win_rate"] <= 1) == (8000, int, True)
    assert fc.Heuristic("learned").curve is None


def test_every_way_to_name_the_rules_and_the_pool_gives_the_same_weights(mine):
    for rules in ([SMALL], {"ranks": 4}, iter([{"ranks": 4}])):
        assert scores(train(rules=rules)) == scores(mine)
    pooled = scores(train(seeds=range(5)))
    for seeds in ([0, 1, 2, 3, 4], np.arange(5), iter(range(5))):
        assert scores(train(seeds=seeds)) == pooled != scores(mine)
    assert scores(train(rng_seed=1)) != scores(mine)


def test_training_goes_on_from_its_start(mine):
    learned = fc.Heuristic("learned")
    assert scores(train(start="learned")) == scores(train(start=learned)) != scores(mine)
    assert scores(train(1, start="learned")) == pytest.approx(scores(learned), rel=0.05)
    before = scores(mine)
    assert scores(train(20_000, start=mine)) != before == scores(mine)


@pytest.mark.parametrize(
    ("seeds", "count"),
    [
        (range(10**9), 0),
        (range(2**62), 100_000),
        (range(10**9 - 1, 10**9 + 4, 2), 2),
        ([5, 10**9 + 100_000, 2**64 - 1], 0),
        ([5, 10**9 + 99_999, 10**9 + 99_999], 1),
    ],
)
def test_a_pool_with_test_seeds_is_refused(seeds, count):
    refusal = pytest.raises(ValueError, match=f"^seeds has {count:,} of TEST_SEEDS")
    with refusal if count else contextlib.nullcontext():
        train(1, seeds=seeds, rules={"ranks": 1})


@pytest.mark.parametrize(
    "bad",
    [
        {"steps": 0},
        {"steps": 1e6},
        {"rules": []},
        {"rules": 4},
        {"seeds": []},
        {"seeds": [-1]},
        {"seeds": 7},
        {"rng_seed": -1},
        {"threads": 0},
        {"start": "mine.bin"},
        {"start": fc.Heuristic("tuned")},
        {"out": ""},
        {"out": 3},
        {"out": "."},
        {"out": "absent/mine.bin"},
    ],
    ids=str,
)
def test_bad_arguments_are_refused_before_any_training(bad, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=f"{next(iter(bad)).removesuffix('s')}|no value network"):
        train(**{"steps": 10**12, "out": "mine.bin"} | bad)
    assert os.listdir() == []


def test_out_is_replaced_at_each_point(tmp_path, monkeypatch):
    out, seen = tmp_path / "mine.bin", []

    def fsync(_):
        if out.exists():
            seen.append(scores(fc.Heuristic.load(out)))

    monkeypatch.setattr(os, "fsync", fsync)
    trained = train(100_000, rules={"ranks": 2}, out=out)
    assert len(seen) == len(trained.curve) - 2 > 0
    assert scores(fc.Heuristic.load(out)) == scores(trained) != seen[0]
    assert os.listdir(tmp_path) == ["mine.bin"]


def test_an_out_that_exists_is_refused_before_any_work(tmp_path):
    (tmp_path / "good.bin").write_bytes(b"good")
    with pytest.raises(ValueError, match=r"good\.bin exists already"):
        train(10**12, out=tmp_path / "good.bin")
    assert (tmp_path / "good.bin").read_bytes() == b"good"


@pytest.mark.parametrize("refusals", [1, 2])
def test_a_reader_that_holds_out_on_windows_loses_no_result(tmp_path, monkeypatch, refusals):
    out, replace, refused = tmp_path / "mine.bin", Path.replace, []

    def replace_unless_open(self, target):
        if target.exists() and len(refused) < refusals:
            refused.append(target)
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    expected = scores(train(150_000, rules={"ranks": 2}))
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    if refusals == 1:
        train(150_000, rules={"ranks": 2}, out=out)
    else:
        with pytest.raises(PermissionError, match="the final weights are in") as raised:
            train(150_000, rules={"ranks": 2}, out=out)
        out = str(raised.value).split(" are in ")[1]
    assert len(refused) == refusals
    assert scores(fc.Heuristic.load(out)) == expected


def test_a_failed_save_keeps_the_old_weights(mine, tmp_path, monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, "full")

    fc.Heuristic("learned").save(tmp_path / "a.bin")
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="full"):
        mine.save(tmp_path / "a.bin")
    assert os.listdir(tmp_path) == ["a.bin"]
    loaded, learned = fc.Heuristic.load(tmp_path / "a.bin"), fc.Heuristic("learned")
    assert (scores(loaded), loaded.step_cost) == (scores(learned), learned.step_cost)


def test_a_file_is_found_at_home_and_damage_is_named(mine, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    mine.save("~/mine.bin")
    loaded, whole = fc.Heuristic.load("~/mine.bin"), (tmp_path / "mine.bin").read_bytes()
    assert (scores(loaded), loaded.curve) == (scores(mine), None)
    for content in (b"", whole[:-1], whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]):
        (tmp_path / "mine.bin").write_bytes(content)
        with pytest.raises(ValueError, match=r"^~/mine\.bin: "):
            fc.Heuristic.load("~/mine.bin")
    with pytest.raises(ValueError, match="no value network"):
        fc.Heuristic("tuned").save("~/tuned.bin")


def test_a_pickle_is_a_whole_copy_that_names_nothing_private(mine):
    stored = pickle.dumps(mine)
    copy = pickle.loads(stored)
    assert (scores(copy), copy.curve) == (scores(mine), mine.curve)
    assert b"freecell._" not in stored


def test_it_takes_another_step_cost(mine):
    costly = fc.Heuristic(mine, step_cost=7)
    found, own = (fc.evaluate(one, seeds=[0], max_nodes=1).settings for one in (costly, mine))
    assert found == own | {"step_cost": 7} != own


def test_only_the_same_weights_resume_a_run(mine, tmp_path):
    first = fc.evaluate(mine, **RUN, out=tmp_path / "run")
    mine.save(tmp_path / "mine.bin")
    again = fc.evaluate(fc.Heuristic.load(tmp_path / "mine.bin"), **RUN, out=tmp_path / "run")
    assert (again.table, again.settings["name"]) == (first.table, "trained")
    with pytest.raises(ValueError, match="weights_hash is"):
        fc.evaluate(train(rng_seed=1), **RUN, out=tmp_path / "run")


def test_it_plays_alike_in_the_engine_as_a_function_and_in_another_process(mine):
    expected = fc.evaluate(fc.Heuristic(lambda positions: mine(positions)), **RUN).table
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert fc.evaluate(mine, **RUN, executor=pool).table == expected
    assert fc.evaluate(mine, **RUN).table == expected


@pytest.mark.parametrize("name", ["learned", "admissible", "trained"])
def test_a_heuristic_that_a_task_calls_keeps_to_its_threads(name, mine, monkeypatch):
    asked, builtin_scores = set(), _core.builtin_scores

    def spy(function, positions, threads):
        asked.add(threads)
        return builtin_scores(function, positions, threads)

    monkeypatch.setattr(_core, "builtin_scores", spy)
    inner = mine if name == "trained" else fc.Heuristic(name)
    outer = fc.Heuristic(lambda positions: inner(positions))
    with ThreadPoolExecutor(1) as pool:
        for threads, expected in [(None, 1), (3, 3)]:
            fc.evaluate(outer, **RUN, max_steps=1, executor=pool, threads=threads)
            assert (asked.pop(), asked) == (expected, set())
        pool.submit(inner, POSITIONS).result()
    assert asked == {None}
