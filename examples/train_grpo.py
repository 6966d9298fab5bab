"""Train a language model on FreeCell puzzles with TRL's GRPO, rewarded by `text.reward`.

    pip install ".[trl]"
    python examples/train_grpo.py --model MODEL --level 1

GRPO learns from the differences between replies to one puzzle, so it needs a model that sometimes
writes a useful move. While `frac_reward_zero_std` in the log stays at 1, nothing is being learned.
One fixed reply wins most of level 1, so a high reward there shows the format, and not skill.
"""

import argparse
from pathlib import Path

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from freecell import text


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", required=True, help="a chat model on Hugging Face, or a folder")
    parser.add_argument("--level", type=int, nargs="+", default=[1], help="one or more, mixed")
    parser.add_argument("--puzzles", type=int, default=2000, help="of each level")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--generations", type=int, default=8, help="replies to each puzzle")
    parser.add_argument("--max-tokens", type=int, default=1024, help="of a reply")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="by default runs/grpo-MODEL-levelN-seedN")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    args = parser.parse_args()
    levels = "+".join(map(str, args.level))
    out = args.out or Path(f"runs/grpo-{Path(args.model).name}-level{levels}-seed{args.seed}")
    if any(out.glob("checkpoint-*")) and not args.resume:
        parser.error(f"{out} holds checkpoints: give --resume, or another --out")

    # TRL passes the other columns on to the reward, which needs `seed` and `rules`.
    rows = [
        puzzle | {"prompt": [{"role": "user", "content": puzzle["prompt"]}]}
        for level in args.level
        for puzzle in text.puzzles(level, args.puzzles, split="train", seed=args.seed)
    ]
    on_gpu = torch.cuda.is_available()
    config = GRPOConfig(
        output_dir=str(out),
        max_steps=args.steps,
        num_generations=args.generations,
        # One reply at a time, since a long one takes gigabytes, even with a small model.
        per_device_train_batch_size=1,
        gradient_accumulation_steps=args.generations,
        max_completion_length=args.max_tokens,
        seed=args.seed,
        use_cpu=not on_gpu,
        bf16=on_gpu,
        logging_steps=1,
        save_steps=50,
        save_total_limit=2,
        report_to="none",
    )
    trainer = GRPOTrainer(
        args.model, reward_funcs=text.reward, args=config, train_dataset=Dataset.from_list(rows)
    )
    trainer.train(resume_from_checkpoint=args.resume)


if __name__ == "__main__":
    main()
