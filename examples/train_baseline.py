"""Train a `CardNetwork` like `Policy("baseline")`: the PPO of train_ppo.py, with 1 to 4 cells.

    python examples/train_baseline.py

It saves the network as `agent.npz` under `--out`, every minute and at the end.
docs/training.md has the options with which the shipped weights were trained.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from train_ppo import ENVS, Optimizer, Trainer, smaller

import freecell as fc
from freecell.torch import CardNetwork, as_policy

# With fewer cells, losses stay common enough to learn from.
FEWER_CELLS = (0, 0, 1, 1, 1, 2, 2, 3)
VALIDATION_SEEDS = range(5 * 10**8, 5 * 10**8 + 2000)


def imitate(network: CardNetwork, game: fc.Rules, steps: int, rng: np.random.Generator) -> None:
    """Learns the solver's actions, which gives a short run of PPO a head start."""
    optimizer, left = Optimizer(network), steps
    while left > 0:
        seeds = rng.integers(2**32, 2**62, 200)
        data = fc.demonstrations(
            seeds=seeds, rules=game, observation="reach", mode="short", beam_width=16
        )
        for rows in np.array_split(rng.permutation(len(data.actions)), 40):
            logits, _ = network(data.observations[rows], data.masks[rows])
            actions = torch.as_tensor(data.actions[rows], device=logits.device)
            optimizer.step(torch.nn.functional.cross_entropy(logits, actions), 0.01 * left / steps)
        left -= len(data.actions)


def reinforce(trainer: Trainer, steps: int | None, minutes: float, folder: Path) -> None:
    """Runs PPO, with a checkpoint and a line of progress every minute."""
    next_minute = 1
    for seconds, done_steps, win_rate in trainer.run(steps, minutes):
        if seconds >= 60 * next_minute or trainer.done >= 1:
            next_minute += 1
            trainer.network.save(folder / "agent.npz")
            print(f"{seconds:.0f} s, {done_steps:,} steps, {win_rate:.1%} won", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--imitation-steps", type=int, default=0, help="before PPO")
    parser.add_argument("--ppo-steps", type=int, default=11_000_000)
    parser.add_argument("--minutes", type=float, help="of PPO, in place of --ppo-steps")
    parser.add_argument("--ppo-rate", type=float, default=0.003, help="annealed to 0")
    parser.add_argument("--start", type=Path, help="weights or a checkpoint to start from")
    parser.add_argument("--game", choices=fc.GAMES, default="freecell")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--envs", type=int, default=ENVS)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--float32", action="store_true", help="no TensorFloat-32 on a GPU")
    parser.add_argument("--out", type=Path, help="by default runs/baseline-GAME-SEED")
    args = parser.parse_args()

    folder = args.out or Path(f"runs/baseline-{args.game}-{args.seed}")
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(args.threads)
    torch.backends.cuda.matmul.allow_tf32 = not args.float32
    torch.manual_seed(args.seed)
    rng = np.random.default_rng(args.seed)
    game = fc.GAMES[args.game]
    network = CardNetwork.pretrained(args.start, game) if args.start else CardNetwork(128, 3, game)
    network.to(args.device)

    if args.imitation_steps:
        imitate(network, game, args.imitation_steps, rng)
        network.save(folder / "imitation.npz")
    if args.minutes or args.ppo_steps:
        mix = [smaller(game, fewer) for fewer in FEWER_CELLS]
        trainer = Trainer(network, mix, rng, args.envs, args.ppo_rate, args.threads)
        reinforce(trainer, None if args.minutes else args.ppo_steps, args.minutes, folder)
    network.save(folder / "agent.npz")
    for rules in (game, smaller(game, cells=1)):
        report = fc.evaluate(as_policy(network), seeds=VALIDATION_SEEDS, rules=rules)
        print(f"{rules.cells} cells: {report.win_rate:.1%} of the validation deals won")


if __name__ == "__main__":
    main()
