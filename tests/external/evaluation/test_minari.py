"""Recorded games, read back by the real Minari."""

import gymnasium
import minari
import numpy as np
import pytest
from doc_blocks import ROOT, run_page

import freecell as fc
from freecell.minari import create_dataset

pytestmark = pytest.mark.filterwarnings("ignore:.*is set to None")
RULES = fc.Rules(cells=1, columns=5, ranks=5)


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


@pytest.mark.parametrize(
    ("deals", "agent", "options"),
    [
        ({"seeds": [*range(15), 2**64 - 1], "max_steps": 20}, fc.Policy("random"), {}),
        (
            {"deals": range(1, 17), "max_nodes": 9},
            fc.Heuristic("tips"),
            {"observation": "features"},
        ),
        (
            {"boards": fc.Positions(seeds=range(16), rules=RULES, autoplay="off")},
            fc.Heuristic("tips"),
            {"observation": "grid", "reward": "win", "step_penalty": 0.5},
        ),
    ],
    ids=["seeds", "deals", "boards"],
)
def test_the_recovered_env_repeats_every_episode(deals, agent, options):
    report = fc.evaluate(agent, **deals, rules=RULES, record=True)
    create_dataset(report, "freecell/test-v0", metadata={"author": "test"}, **options)
    dataset = minari.load_dataset("freecell/test-v0")
    games = [game for game in report.table["actions"].to_pylist() if game]
    assert [episode.actions.tolist() for episode in dataset] == games
    env = dataset.recover_environment()
    starts = dataset.storage.get_episode_metadata(range(len(games)))
    for episode, start in zip(dataset, starts, strict=True):
        observation, info = env.reset(seed=start.get("seed"), options=start.get("options"))
        steps = [(observation, None, None, None, info), *map(env.step, episode.actions)]
        observations, rewards, terminated, truncated, infos = zip(*steps, strict=True)
        np.testing.assert_array_equal(episode.observations, np.array(observations), strict=True)
        np.testing.assert_array_equal(
            episode.infos["action_mask"], [i["action_mask"] for i in infos]
        )
        assert episode.rewards.tolist() == list(rewards[1:])
        assert episode.terminations.tolist() == list(terminated[1:])
        assert episode.truncations.tolist() == [
            *truncated[1:-1],
            truncated[-1] or not terminated[-1],
        ]


def test_a_refusal_leaves_no_dataset():
    report = fc.evaluate(fc.Policy("random", mask_repeats=False), seeds=range(9), record=True)
    with pytest.raises(fc.IllegalMove):
        create_dataset(report, "freecell/test-v0", mask_repeats=True)
    assert not minari.list_local_datasets()


class SameKeys(minari.StepDataCallback):
    """The callback that docs/comparing.md describes."""

    def __call__(self, env, info, **step):
        kept = {key: info[key] for key in ("action_mask", "is_success", "illegal")}
        return super().__call__(env, info=kept, **step)


@pytest.mark.parametrize("options", [{}, {"deals": [1, 2, 3], "observation": "grid"}])
def test_the_data_collector_keeps_infos_and_its_seeds_deal_the_games_again(options):
    env = gymnasium.make("FreeCell-v0", rules={"cells": 1}, max_episode_steps=9, **options)
    env = minari.DataCollector(env, SameKeys, record_infos=True, jpeg_encoding=False)
    for seed in (None, 5, None):
        _, info = env.reset(seed=seed)
        ended = False
        while not ended:
            *_, terminated, truncated, info = env.step(info["action_mask"].argmax())
            ended = terminated or truncated
    dataset = env.create_dataset("freecell/collected-v0")
    again = dataset.recover_environment()
    for episode, start in zip(dataset, dataset.storage.get_episode_metadata(range(3)), strict=True):
        steps = [again.reset(seed=start["seed"]), *map(again.step, episode.actions)]
        np.testing.assert_array_equal(episode.observations, [step[0] for step in steps])
        for key in ("action_mask", "is_success", "illegal"):
            np.testing.assert_array_equal(episode.infos[key], [step[-1][key] for step in steps])


def test_the_page_runs(tmp_path):
    run_page(ROOT / "docs/comparing.md", tmp_path)
