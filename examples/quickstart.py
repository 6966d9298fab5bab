"""Step thousands of FreeCell games at once with random legal actions, and print the rate."""

import time

import gymnasium
import numpy as np

import freecell as fc

NUM_ENVS = 4096
STEPS = 5000


def main() -> None:
    print(f"Seed 7 always deals this board:\n\n{fc.Game(seed=7)}")

    envs = gymnasium.make_vec("freecell:FreeCell-v0", NUM_ENVS, observation="cards", copy=False)
    assert isinstance(envs, fc.FreeCellVectorEnv)
    # Row i gets seed + i, so runs with nearby seeds would share deals: derive the base seed.
    envs.reset(seed=int(np.random.SeedSequence(0).generate_state(1, np.uint64)[0] >> np.uint64(1)))

    episodes = wins = 0
    start = time.perf_counter()
    for _ in range(STEPS):
        _, _, terminated, truncated, info = envs.step(envs.sample_actions())
        episodes += int(np.count_nonzero(terminated | truncated))
        wins += int(np.count_nonzero(info["is_success"]))
    seconds = time.perf_counter() - start

    last = envs.game(0)
    print(f"Row 0 is {last.moves} moves into seed {last.seed}:\n\n{last}")
    print(f"{NUM_ENVS:,} environments played {episodes:,} episodes at random and won {wins:,}.")
    print(f"{NUM_ENVS * STEPS / seconds / 1e6:.1f} million steps a second, sampling included.")


if __name__ == "__main__":
    main()
