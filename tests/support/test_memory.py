"""Calls whose memory grows with their input, each under a rising cap until it fits."""

import os
import subprocess
import sys

import pytest

import freecell as fc

PRELUDE = """
import pickle, resource, numpy as np, freecell as fc

def outcomes(call, step):
    '''What `call` gives with room for 1, 2, 3... times `step` MiB more, until it has enough.'''
    for spare in range(step, 20 * step, step):
        with open("/proc/self/statm") as pages:
            used = int(pages.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + spare * 2**20, resource.RLIM_INFINITY))
        try:
            yield "unknown" if call() == "unknown" else "fits"
        except MemoryError:
            yield "MemoryError"
        finally:
            resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)

def check(name, call, step=4):
    print(name, flush=True)
    tries = outcomes(call, step)
    assert next(tries) != "fits", "the input is too small to show anything"
    assert "fits" in tries
    tries.close()

def refused_at_once(call):
    assert next(tries := outcomes(call, 32)) == "MemoryError"
    tries.close()

def both_ways(name, value, step=4):
    stored = pickle.dumps(value)
    check(f"pickling {name}", lambda: pickle.dumps(value), step=1 + len(stored) // 2**21)
    check(f"unpickling {name}", lambda: pickle.loads(stored), step)

# One over a power of two is the worst for a vector that doubles.
COUNT = 2**15 + 1
boards = fc.Positions(seeds=[0])[np.zeros(COUNT, np.int64)]
"""

CASES = {
    "environments": """
check("a pool", lambda: fc.FreeCellEnv(boards=boards))
seeds = np.arange(32 * COUNT)
check("an array of seeds", lambda: fc.FreeCellEnv(seeds=seeds))
both_ways("a pool", fc.FreeCellEnv(boards=boards))
env = fc.FreeCellEnv()
check("weights", lambda: env.set_pool(seeds=range(len(seeds)), weights=seeds))
both_ways("weights", env)
envs = fc.FreeCellVectorEnv(COUNT, observation="cards", mask_repeats=True, threads=1)
check("a reset", lambda: envs.reset(options={"board": boards}), step=8)
both_ways("a batch", envs._batch, step=16)
""",
    "games": """
game = fc.Game(seed=0, rules=fc.Rules(columns=5, ranks=1))

def play():
    while game.moves < COUNT:
        game.play("51" if game.moves % 2 else "15")

check("play", play)
check("a copy", game.copy)
stored = pickle.dumps(game)
check("unpickling", lambda: pickle.loads(stored))
tiny = {"seeds": range(8 * COUNT), "rules": fc.Rules(ranks=1), "threads": 1}
# Their labels would fit, but not their masks. Each takes far too long to reach that late.
lost = fc.Positions(deals=[11982])[np.zeros(4 * COUNT, np.int64)]
refused_at_once(lambda: fc.winning_actions(lost, threads=1))
check("solutions", lambda: fc.solve_many(**tiny), step=16)
""",
    "evaluation": """
def beam(agent, nodes):
    report = fc.evaluate(agent, seeds=[0], search="beam", beam_width=10_000, max_nodes=nodes)
    return report.table["nodes"][0].as_py() == nodes or report.table["status"][0].as_py()

heuristic = fc.Heuristic(lambda positions: np.zeros(len(positions)))
policy = fc.Policy(lambda _, mask: np.zeros(mask.shape), observation="cards", mask_repeats=True)
beam(policy, 1)
check("a heuristic's beam", lambda: beam(heuristic, 15_000), step=16)
check("a policy's beam", lambda: beam(policy, 8_000), step=8)
tree = {"seeds": range(200), "search": "levin", "max_nodes": 200}
check("a policy's tree", lambda: fc.evaluate(policy, **tree), step=8)
check("boards", lambda: fc.evaluate(fc.Policy("random"), boards=boards, max_steps=1), step=8)
""",
    "a policy's beam": """
from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.job import Job

# The policy's arrays would run out first, so this caps only the step between two of its calls.
def deepened(depths):
    job = Job(None, "beam", "safe", False, 1, 10**9, 10_000, 300, 0)
    games = GamesToPlay(fc._core.Deals(seeds=[0]), 1)
    playout = fc._core.Playout(games, job, "beam", observation="cards", mask_repeats=False)
    for _ in range(depths):
        playout.branch(np.zeros((len(playout), 260), np.float32), 1)
    return playout

def deepen(playout, scores):
    playout.branch(scores, 1)
    assert len(playout), "the beam gave up in silence, which counts as a loss"

for step in (2, 4, 6):
    playout = deepened(7)
    scores = np.zeros((len(playout), 260), np.float32)
    assert next(outcomes(lambda: deepen(playout, scores), step)) == "MemoryError"
""",
}


@pytest.mark.linux
@pytest.mark.parametrize("name", CASES)
def test_what_does_not_fit_is_an_error_or_unknown(name):
    # With these the C allocator hoards nothing, so the room under a cap is what it seems.
    settings = {"MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_ARENA_MAX": "1"}
    command = [sys.executable, "-c", PRELUDE + CASES[name]]
    status = subprocess.run(command, env=os.environ | settings).returncode
    assert status == 0


def test_a_wide_beam_is_scored_in_pieces_with_the_same_result():
    sizes = []

    def blockers(positions):
        sizes.append(len(positions))
        return positions.features(["blockers"])[:, 0]

    options = {"search": "beam", "beam_width": 10_000, "rules": fc.Rules(ranks=7), "record": True}
    options |= {"seeds": [0, 1], "max_nodes": 30_000}
    called = fc.evaluate(fc.Heuristic(blockers), **options).table
    assert called == fc.evaluate(fc.Heuristic({"blockers": 1}), **options).table
    assert max(sizes) < sum(sizes) / 8
