"""examples/train_grpo.py takes a real step with a small model from Hugging Face."""

import json
import runpy
import shutil
import sys

import pytest
from doc_blocks import ROOT

from freecell import text

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_one_step_follows_the_reward_and_is_kept(monkeypatch, tmp_path, capsys):
    true_reward, rewards = text.reward, []

    def reward(completions, **columns):
        """So small a model writes no solution, and equal rewards give no gradient. So the
        second completion is scored as if it were the puzzle's solution."""
        (own,), _ = completions
        assert own["content"]
        solved = own | {"content": f"Solution: {columns['solution'][1]}"}
        rewards.extend(true_reward([[own], [solved]], **columns))
        return rewards

    arguments = f"--model {MODEL} --puzzles 2 --steps 1 --generations 2 --max-tokens 8 --seed 3"
    monkeypatch.setattr(text, "reward", reward)
    monkeypatch.setattr(sys, "argv", ["train_grpo.py", *arguments.split()])
    script = str(ROOT / "examples" / "train_grpo.py")
    runpy.run_path(script, run_name="__main__")
    with pytest.raises(SystemExit):
        runpy.run_path(script, run_name="__main__")
    assert "holds checkpoints" in capsys.readouterr().err

    out = tmp_path / "runs" / "grpo-SmolLM2-135M-Instruct-level1-seed3"
    state = json.loads((out / "checkpoint-1" / "trainer_state.json").read_text())
    shutil.rmtree(out)  # The checkpoint takes 1.6 GB.
    assert rewards == [0, 1]
    assert state["log_history"][0]["reward"] == 0.5
    assert state["log_history"][0]["grad_norm"] > 0
