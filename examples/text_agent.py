"""Let a language model play: show it the board and its moves, and say why an illegal reply fails.

The model is any callable from a conversation to a reply. A conversation is a list of
`{"role", "content"}` messages, which most chat APIs take as it is.

    python examples/text_agent.py --deal 617           # a stand-in that picks moves at random
    python examples/text_agent.py --deal 617 --human   # you type the replies
"""

import argparse
import random
import re
from collections.abc import Callable
from dataclasses import dataclass

import freecell as fc

Message = dict[str, str]
Model = Callable[[list[Message]], str]

INSTRUCTIONS = """\
You are playing FreeCell. Win by moving every card to its foundation, in suit from ace to king.
Columns build down in alternating colours. A free cell holds one card. Any card may start an empty
column. A run moves as one if there is room to shift it through free cells and empty columns.
Cards that are no longer needed go to the foundations by themselves.
A move names its source, then its destination: a column by number, a free cell by letter, or h for
the foundation. Think if you wish, then end your reply with a line such as "Move: 3a"."""

# Standard notation skips h, which is the foundation, and its neighbours.
CELL_LETTERS = "abcdefgklm"


@dataclass
class Result:
    """How a game went."""

    won: bool
    moves: int
    illegal_replies: int
    conversation: list[Message]


def show(game: fc.Game) -> str:
    """The board, labelled as moves name it, and the legal moves."""
    lines = str(game).splitlines()
    cells = next((line.split()[1:] for line in lines if line.startswith("Freecells:")), [])
    columns = [line[1:].strip() for line in lines if line.startswith(":")]
    return "\n".join(
        [
            lines[0],
            "Free cells: " + " ".join(map("{}={}".format, CELL_LETTERS, cells)),
            "Columns, with the exposed card last:",
            *(f"{number}: {cards or 'empty'}" for number, cards in enumerate(columns, 1)),
            "Legal moves:",
            *(
                f"{fc.write_solution(game, [action]).strip()} ({game.describe(action)})"
                for action in game.legal_actions()
            ),
        ]
    )


def read_move(reply: str) -> str:
    """The word after the last "Move:", or else the reply's last word."""
    words = re.findall(r"move\W*:\W*(\w+)", reply, re.IGNORECASE) or re.findall(r"\w+", reply)
    return str(words[-1]) if words else ""


def play(model: Model, game: fc.Game, max_turns: int = 200, memory: int = 8) -> Result:
    """Play `game` until it is won or stuck. The model sees its last `memory` turns."""
    conversation: list[Message] = []
    moves = illegal_replies = 0
    refusal = None
    game.collect(safe=True)
    for _ in range(max_turns):
        if game.won or game.stuck:
            break
        prompt = f"That is not legal: {refusal}.\n{show(game)}" if refusal else show(game)
        conversation.append({"role": "user", "content": prompt})
        recent = conversation[-2 * memory - 1 :]
        reply = model([{"role": "system", "content": INSTRUCTIONS}, *recent])
        conversation.append({"role": "assistant", "content": reply})

        move = read_move(reply)
        try:
            refusal = game.why_not(move)
        except fc.ParseError as error:
            refusal = error.args[0]
        if refusal:
            illegal_replies += 1
        else:
            game.play(move)
            game.collect(safe=True)
            moves += 1
    return Result(game.won, moves, illegal_replies, conversation)


def random_model(seed: int) -> Model:
    """A stand-in that reads the listed moves from the prompt and picks one."""
    rng = random.Random(seed)

    def reply(conversation: list[Message]) -> str:
        listed = conversation[-1]["content"].split("Legal moves:\n")[1].splitlines()
        return f"Move: {rng.choice(listed).split()[0]}"

    return reply


def human(conversation: list[Message]) -> str:
    """Asks at the terminal."""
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
