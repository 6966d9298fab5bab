"""examples/freecell_verifiers.py under `vf-eval`, against a chat server on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from doc_blocks import ROOT

import freecell as fc
from freecell import text


@pytest.mark.parametrize("mode", ["", "--env.turns 50"], ids=["solve", "play"])
def test_wins_earn_1_and_silence_0(mode, chat_url, tmp_path):
    # Each of these lines but the last two replaces a default that would leave this machine.
    arguments = f"""
        --no-push
        --client.base-url {chat_url} --client.api-key-var STUB_KEY
        --env.agent.runtime.type subprocess
        --model stub --no-rich {mode}
        --env.taskset.level 2 --env.taskset.count 3 --env.taskset.split test
    """
    result = subprocess.run(
        [Path(sys.executable).with_name("vf-eval"), "freecell-verifiers", *arguments.split()],
        env={**os.environ, "HOME": str(tmp_path), "PYTHONPATH": str(ROOT / "examples")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    (file,) = tmp_path.glob("outputs/*/traces.jsonl")
    episodes = list(map(json.loads, file.read_text().splitlines()))
    assert all(episode["ok"] for episode in episodes), result.stderr
    by_seed = {episode["task"]["data"]["seed"]: episode["traces"][0] for episode in episodes}
    seeds = [puzzle["seed"] for puzzle in text.puzzles(2, 3, "test")]
    assert [by_seed[seed]["rewards"]["freecell"]["score"] for seed in seeds] == [0, 1, 1]
    games = [by_seed[seed]["info"]["actions"] for seed in seeds]
    assert fc.Report.from_actions(games, seeds=seeds, rules=text.LEVELS[2]).counts["solved"] == 2
