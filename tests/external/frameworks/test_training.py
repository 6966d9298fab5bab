"""The training examples, on small budgets."""

import importlib
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from doc_blocks import ROOT
from PIL import Image
from torch.nn.functional import cross_entropy

import freecell as fc
from freecell.torch import CardNetwork


@pytest.fixture(autouse=True)
def _scripts_are_importable(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.syspath_prepend(ROOT / "tools")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a script's `main` in this process, which spares importing PyTorch again."""

    def run(command):
        name, *arguments = command.split()
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        importlib.import_module(name).main()
        return capsys.readouterr().out

    return run


def win_rates(output):
    return {name: float(rate) for name, rate in re.findall(r"(\w+): ([\d.]+)% won", output)}


def test_ppo_samples_the_softmax_of_the_legal_actions():
    chances = torch.tensor([0, 0.1, 0, 0.6, 0.3, 0])
    torch.manual_seed(0)
    actions = importlib.import_module("train_ppo").sample(chances.log().expand(10_000, -1))
    shares = actions.bincount(minlength=6) / 10_000
    np.testing.assert_allclose(shares, chances, rtol=0.1)


def test_ppo_repeats_itself_given_a_seed_and_steps(run, monkeypatch):
    monkeypatch.setattr("train_ppo.ENVS", 32)
    weights = []
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(f"train_ppo --steps 1 --seed {seed} --threads 1 --test-deals 0 --out {folder}")
        weights.append(CardNetwork.pretrained(f"{folder}/agent.npz").policy.weight)
    assert torch.equal(weights[0], weights[1])
    assert not torch.equal(weights[0], weights[2])


def test_ppo_makes_no_tensor_of_float64_which_apples_gpus_lack():
    dtypes = set()

    class Watcher(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            dtypes.add(getattr(result, "dtype", None))
            return result

    trainer = importlib.import_module("train_ppo").Trainer
    with Watcher():
        trainer(CardNetwork(8), [fc.Rules()], np.random.default_rng(0), games=4).iterate(pace=1)
    assert {torch.float32, torch.float64} & dtypes == {torch.float32}


def test_the_docs_figures_are_made_from_ppos_folder(run):
    assert "PPO, seed 1" in run("train_ppo --steps 1 --threads 1 --test-deals 5")
    CardNetwork.pretrained().save("runs/ppo-freecell-1/agent.npz")
    table = run("training_figures runs/ppo-freecell-1 --deals 20 --images .")
    won = dict(zip(fc.SUITES, map(float, re.findall(r"([\d.]+)%", table)), strict=True))
    assert won["standard"] > 70 > won["one-cell"]
    with (
        Image.open("baseline.gif") as animation,
        Image.open("runs/ppo-freecell-1/curve.png") as curve,
    ):
        assert animation.n_frames > 30
        assert curve.format == "PNG"


def test_ppo_learns_and_the_curriculum_moves_it_on_to_larger_games(run, monkeypatch):
    monkeypatch.setattr("train_curriculum.VALIDATION_SEEDS", range(20))
    output = run("train_curriculum --steps 65000 --threads 1")
    assert "on to Rules(cells=3, columns=6, ranks=8)" in output
    assert len(re.findall(r"% won", output)) == 4


def test_sb3_beats_random_play_clearly_on_a_small_deck(run, monkeypatch):
    monkeypatch.setattr(fc, "GAMES", {"small": fc.Rules(cells=2, columns=5, ranks=6)})
    won = win_rates(run("train_sb3 --game small --steps 25000 --threads 1 --test-deals 200"))
    assert won["MaskablePPO"] > won["random"] + 10


def test_a_value_network_learns_to_win_more_games(run):
    script = importlib.import_module("train_value")
    printed = run("train_value --steps 20000 --test-deals 5")
    assert list(win_rates(printed)) == ["work", "tuned", "network"]
    trained = script.ValueNetwork()
    trained.load_state_dict(torch.load("runs/value-freecell-1.pt"))
    options = {"seeds": range(50), "rules": fc.Rules(3, 6, 9), "max_steps": 60}
    before, after = (
        fc.evaluate(fc.Heuristic(network.scores), search="greedy", **options).win_rate
        for network in (script.ValueNetwork(), trained)
    )
    assert after > before + 0.1


def test_the_baselines_script_imitates_the_solver_and_exports_its_weights(run, monkeypatch):
    monkeypatch.setattr("train_baseline.VALIDATION_SEEDS", range(5))
    CardNetwork(16).save("start.npz")
    run("train_baseline --start start.npz --imitation-steps 9000 --ppo-steps 1 --envs 16 --out .")
    data = fc.demonstrations(seeds=range(20), observation="reach")
    start, taught, last = (
        CardNetwork.pretrained(file)(data.observations, data.masks)[0].detach()
        for file in ("start.npz", "imitation.npz", "agent.npz")
    )
    before, after = (cross_entropy(x, torch.tensor(data.actions)) for x in (start, taught))
    assert after < before - 0.1
    assert not torch.equal(taught, last)


@pytest.mark.parametrize(
    "command",
    [
        "train_ppo --steps 1 --envs 8 --test-deals 1",
        "train_baseline --ppo-steps 1 --envs 8",
        "train_curriculum --steps 1",
        "train_sb3 --steps 1 --test-deals 1",
        "train_value --steps 1 --test-deals 1",
    ],
)
def test_each_script_trains_and_is_tested_on_the_game_that_it_is_given(command, run, monkeypatch):
    played = []

    def watching(function):
        def watched(*arguments, **options):
            played.append(fc.Game(seed=0, rules=options["rules"]).rules)
            return function(*arguments, **options)

        return watched

    script = importlib.import_module(command.split()[0])
    monkeypatch.setattr(script, "VALIDATION_SEEDS", range(1), raising=False)
    monkeypatch.setattr("train_ppo.ENVS", 8)
    for name in ("evaluate", "FreeCellVectorEnv"):
        monkeypatch.setattr(fc, name, watching(getattr(fc, name)))
    run(f"{command} --threads 1 --game seahaven-towers")
    assert fc.GAMES["seahaven-towers"] in played
    assert {(rules.build, rules.empty_column) for rules in played} == {("suit", "kings")}
    saved = [path.stem for path in Path().glob("runs/*")]
    name = script.__name__.removeprefix("train_")
    seed = int(name != "baseline")
    assert saved == [f"{name}-seahaven-towers-{seed}"] * (name != "curriculum")
