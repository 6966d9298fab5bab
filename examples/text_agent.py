"""Let a language model play `FreeCellText-v0`.

The model is any callable from a conversation to a reply. A conversation is a list of
`{"role", "content"}` messages, which most chat APIs take as it is.

    python examples/text_agent.py --deal 617           # a stand-in that picks moves at random
    python examples/text_agent.py --deal 617 --human   # you type the replies
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass

import freecell as fc
from freecell import text

Message = dict[str, str]
Model = Callable[[list[Message]], str]


@dataclass
class Result:
    """How a game went."""

    won: bool
    moves: int
    illegal_replies: int
    conversation: list[Message]


def play(model: Model, game: fc.Game, max_turns: int = 200, memory: int = 8) -> Result:
    """Play `game` until it is won or stuck. The model sees the rules and `memory` turns."""
    game.collect(safe=True)
    env = text.FreeCellTextEnv(rules=game.rules, max_illegal=max_turns + 1)
    first_prompt, _ = env.reset(options={"board": game})
    prompt = text.show(game)
    rules = {"role": "system", "content": first_prompt.removesuffix(prompt).strip()}
    result = Result(game.won, 0, 0, [])
    while result.moves + result.illegal_replies < max_turns and not (game.won or game.stuck):
        result.conversation.append({"role": "user", "content": prompt})
        reply = model([rules, *result.conversation[-2 * memory - 1 :]])
        result.conversation.append({"role": "assistant", "content": reply})
        prompt, _, _, _, info = env.step(reply)
        if info["illegal"]:
            result.illegal_replies += 1
        else:
            game.play(info["move"])
            game.collect(safe=True)
            result.won, result.moves = game.won, result.moves + 1
    return result


def random_model(seed: int) -> Model:
    """A stand-in that reads the listed moves from the prompt and picks one."""
    rng = random.Random(seed)

    def reply(conversation: list[Message]) -> str:
        listed = conversation[-1]["content"].split("Legal moves:\n")[1].splitlines()
        return f"Move: {rng.choice(listed).split()[0]}"

    return reply


def human(conversation: list[Message]) -> str:
    """Asks at the terminal."""
    if len(conversation) == 2:
        print(conversation[0]["content"])
    return input(f"\n{conversation[-1]['content']}\nMove: ")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--deal", type=int, default=1)
    parser.add_argument("--max-turns", type=int, default=200)
    parser.add_argument("--human", action="store_true", help="type the replies yourself")
    args = parser.parse_args()

    model = human if args.human else random_model(args.deal)
    result = play(model, fc.Game(deal=args.deal), args.max_turns)
    if not args.human:
        print("\n\n".join(message["content"] for message in result.conversation))
    outcome = "Won" if result.won else "Not won"
    print(f"\n{outcome} after {result.moves} moves and {result.illegal_replies} illegal replies.")


if __name__ == "__main__":
    main()
