"""The recipes in the docs, which need PyTorch."""

import numpy as np
import pytest
import torch
from doc_blocks import ROOT, python_source, run_page
from torchrl.envs import GymWrapper

import freecell as fc


@pytest.fixture(scope="module")
def recipes():
    """The variables that the page on frameworks leaves. Its training is cut to a small deck."""
    source, namespace = python_source(ROOT / "docs/frameworks.md"), {}
    cuts = {"fc.Rules()": "fc.Rules(2, 5, 6)", "200_000": "20_000", "[:1000]": "[:200]"}
    for whole, cut in cuts.items():
        assert source.count(whole) == 1
        source = source.replace(whole, cut)
    exec(compile(source, "frameworks.md", "exec"), namespace)
    return namespace


def test_the_first_recipe_for_sb3_learns(recipes):
    at_random = fc.evaluate(fc.Policy("random"), seeds=fc.TEST_SEEDS[:200], rules=recipes["rules"])
    assert recipes["report"].win_rate > at_random.win_rate + 0.1


def test_torchrl_collects_legal_play_across_episodes(recipes):
    rollout = recipes["rollout"]
    assert rollout["action_mask"].dtype == torch.bool
    assert rollout["action_mask"].gather(-1, rollout["action"].unsqueeze(-1)).all()
    assert rollout["action_mask"].sum(-1).float().mean() < 20
    ended = rollout["next", "terminated"][:, :-1, 0]
    assert ended.any()
    # An episode's end shows its last position, and the next step a fresh deal with its own mask.
    assert (rollout["next", "action_mask"][:, :-1][ended].sum(-1) == 1).all()
    assert (rollout["action_mask"][:, 1:][ended].sum(-1) >= 7).all()
    assert not rollout["observation"][:, 1:][ended][..., fc.CARD_FEATURES.index("in_cell")].any()


def test_torchrl_refuses_next_step_autoreset():
    with pytest.raises(RuntimeError, match=r"(?i)autoreset"):
        GymWrapper(fc.FreeCellVectorEnv(2))


def test_tianshou_collects_legal_play(recipes):
    steps = recipes["steps"]
    assert len(steps) == 400
    assert steps.obs.mask[np.arange(400), steps.act].all()
    assert steps.obs.mask.sum(1).mean() < 20


def test_the_page_on_training_runs(tmp_path):
    assert "solved" in run_page(ROOT / "docs/training.md", tmp_path)
