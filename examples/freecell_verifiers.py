r"""FreeCell puzzles as an environment for verifiers 0.4, which finds this module by its name.

    pip install ".[verifiers]"
    PYTHONPATH=examples vf-eval freecell-verifiers --no-push --model MODEL \
        --client.base-url http://127.0.0.1:8000/v1 --client.api-key-var OPENAI_API_KEY \
        --env.taskset.level 2 --env.taskset.split test

Without `--no-push` and `--client.base-url`, verifiers uploads the run and uses a remote model.
To train, give the split `train`.
Add `--env.turns 100` to play one move a turn, in place of giving the whole solution at once.
"""

from collections.abc import Iterator
from typing import Any, Literal

import verifiers.v1 as vf
from openai import AsyncOpenAI
from verifiers.v1.dialects.chat import message_to_wire

from freecell import text

__all__ = ["ChatHarness", "FreeCellEnv", "Puzzles"]


class PuzzleData(vf.TaskData):
    seed: int
    rules: dict[str, int]


class Puzzle(vf.Task[PuzzleData, vf.State, vf.TaskConfig]):
    pass


class PuzzlesConfig(vf.TasksetConfig):
    level: int = 3
    count: int = 200
    split: Literal["test", "train"] | None = None
    seed: int | None = None


class Puzzles(vf.Taskset[Puzzle, PuzzlesConfig]):
    def load(self) -> Iterator[Puzzle]:
        config = self.config
        for puzzle in text.puzzles(config.level, config.count, config.split, config.seed):
            data = PuzzleData(**{key: puzzle[key] for key in ("id", "prompt", "seed", "rules")})
            yield Puzzle(data, config.task)


class FreeCellConfig(vf.EnvConfig):
    # The model runs no code, so it needs no sandbox. The default runtime is a remote one.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    turns: int | None = None
    """Play one move a turn, for at most so many turns. The reward is then 1 for a win, else 0."""


class FreeCellEnv(vf.Env[FreeCellConfig]):
    async def run(self, task: vf.Task[PuzzleData], agents: vf.Agents) -> None:
        puzzle = task.data.model_dump()
        if self.config.turns is None:
            trace = await agents.agent.run(task)
            trace.record_reward("freecell", text.score(puzzle, trace.last_reply).reward)
            trace.info["actions"] = text.actions(puzzle, trace.last_reply)
            return

        env = text.FreeCellTextEnv(rules=puzzle["rules"])
        prompt, info = env.reset(seed=puzzle["seed"])
        async with agents.agent.interaction(task.with_data(prompt=None)) as chat:
            for _ in range(self.config.turns):
                segment = await chat.turn(prompt)
                if segment.terminated:
                    break
                prompt, _, ended, _, info = env.step(segment.last_reply)
                if ended:
                    break
        chat.trace.record_reward("freecell", float(info["is_success"]))
        chat.trace.info["actions"] = list(info["actions"])


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Asks for one reply, in this process. The built-in harnesses install packages first."""

    SUPPORTS_RESUME = True
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages: vf.Messages = [vf.SystemMessage(content=system)] if system else []
        messages += [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt or []
        wire: list[Any] = list(map(message_to_wire, messages))
        # The endpoint is verifiers' own, which forwards the call and records it in the trace.
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            await client.chat.completions.create(model=ctx.model, messages=wire)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")
