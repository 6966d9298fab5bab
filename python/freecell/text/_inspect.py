"""The Inspect tasks `freecell/solve` and `freecell/play`, which it finds by an entry point.

Both score 1 for a win and 0 otherwise, and keep each game's `actions` in its score's metadata,
with `unreadable`, a flag for each reply. A sample that overflows the context is not won.
"""

from typing import Any

import gymnasium
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import (
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    accuracy,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver

from freecell import text
from freecell._support.options import MAX_EPISODE_STEPS, check_integer
from freecell.text._puzzles import TEST_PUZZLES


@task
def solve(level: int = 3, count: int = TEST_PUZZLES) -> Task:
    """The model gives the whole solution of each test puzzle in one reply."""
    samples = [
        Sample(
            puzzle.pop("prompt"), id=puzzle["id"], target=puzzle.pop("solution"), metadata=puzzle
        )
        for puzzle in text.puzzles(level, count, "test")
    ]
    return Task(samples, scorer=solved())


@task
def play(
    level: int = 3,
    count: int = TEST_PUZZLES,
    list_moves: bool = True,
    max_illegal: int = 3,
    max_turns: int = MAX_EPISODE_STEPS,
) -> Task:
    """The model plays each test puzzle in `FreeCellText-v0`, one move a turn.

    When its context is full, older turns are dropped, down to the first prompt and the last.
    """
    check_integer("max_turns", max_turns, 1, 2**63 - 1)
    samples = []
    for puzzle in text.puzzles(level, count, "test"):
        env = text.FreeCellTextEnv(
            rules=puzzle["rules"], list_moves=list_moves, max_illegal=max_illegal
        )
        prompt, _ = env.reset(seed=puzzle["seed"])
        metadata = {key: puzzle[key] for key in ("id", "level", "seed", "rules")}
        samples.append(Sample(prompt, id=puzzle["id"], metadata=metadata))
    return Task(samples, solver=take_turns(list_moves, max_illegal, max_turns), scorer=won())


@solver
def take_turns(list_moves: bool, max_illegal: int, max_turns: int) -> Solver:
    async def run(state: TaskState, generate: Generate) -> TaskState:
        env = gymnasium.make(
            "FreeCellText-v0",
            rules=state.metadata["rules"],
            list_moves=list_moves,
            max_illegal=max_illegal,
            max_episode_steps=max_turns,
        )
        env.reset(seed=state.metadata["seed"])
        opening = len(state.messages)
        while not state.completed:
            state = await generate(state)
            if _overflowed(state):
                state.messages.pop()  # It is an error, or a reply that was cut off.
                later = len(state.messages) - opening
                if later <= 1:
                    break
                # Each prompt shows the whole position, so the rules and the last prompt are enough.
                # Until it comes to that, the newer half of the turns is kept.
                kept = later // 4 * 2 or 1
                state.messages = [*state.messages[:opening], *state.messages[-kept:]]
                state.store.set("dropped", state.store.get("dropped", 0) + later - kept)
                continue
            prompt, _, terminated, truncated, info = env.step(state.output.completion)
            # One of Inspect's limits may end the sample at any turn.
            state.store.set("won", info["is_success"])
            state.store.set("actions", list(info["actions"]))
            state.store.set("unreadable", [*state.store.get("unreadable", []), info["unreadable"]])
            if terminated or truncated:
                break
            state.messages.append(ChatMessageUser(content=prompt))
        return state

    return run


@metric(scores="unreduced")
def overflows() -> Metric:
    """How many games, over all epochs, ended because the model's context was full."""

    def count(samples: list[SampleScore]) -> int:
        return sum(sample.score.reason == "context_overflow" for sample in samples)

    return count


@metric(scores="unreduced")
def unreadable() -> Metric:
    """The share of all replies that gave no answer, which tells of form and not of skill."""

    def share(samples: list[SampleScore]) -> float:
        replies = [flag for sample in samples for flag in sample.score.metadata["unreadable"]]
        return replies.count(True) / max(len(replies), 1)

    return share


@scorer(metrics=[accuracy(), stderr(), overflows(), unreadable()])
def solved() -> Scorer:
    async def run(state: TaskState, target: Target) -> Score:
        reply = state.output.completion
        result = text.score(state.metadata, reply)
        metadata = {
            "reward": result.reward,
            "actions": text.actions(state.metadata, reply),
            "unreadable": [] if _overflowed(state) else [result.unreadable],
        }
        return _score(state, result.won, metadata, result.message)

    return run


@scorer(metrics=[accuracy(), stderr(), overflows(), unreadable()])
def won() -> Scorer:
    async def run(state: TaskState, target: Target) -> Score:
        metadata = {
            "actions": state.store.get("actions", []),
            "dropped_messages": state.store.get("dropped", 0),
            "unreadable": state.store.get("unreadable", []),
        }
        return _score(state, state.store.get("won", False), metadata)

    return run


def _overflowed(state: TaskState) -> bool:
    return bool(state.output.choices) and state.output.stop_reason == "model_length"


def _score(state: TaskState, won: bool, metadata: dict[str, Any], why: str | None = None) -> Score:
    if _overflowed(state) and not won:
        why = "The model's context overflowed."
        return Score(value=0, reason="context_overflow", explanation=why, metadata=metadata)
    return Score(value=int(won), explanation=why, metadata=metadata)
