"""Replies as models write them."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import pytest

import freecell as fc
from freecell import text
from freecell.text._replies import read_moves

MOVES = {
    "3a": [
        "3a",
        " 3A.\n",
        "The ace is under it. Move: 3a",
        "Move: 12 would be silly.\r\nMOVE: 3A\r\n",
        "**Move:** `3a`.",
        "**Move**: __3a__!",
        "### Move\n\n3a",
        "Final move:\n```text\n3a\n```",
        "```\nMove: 3a\n```\nThat frees 12 cards.",
        "Move: ```3a```",
        "```3a```",
        "Move: 3 -> a",
        "Move: 3→A",
        "Move: 3 => a",
        "Move: 3-a",
        "Move: 3 to a",
        "Move: 3 a",
        "Move: column 3 to free cell a",
        "Move: <3a>",
        "Move: [3a]",
        "Move: (3a)",
        r"Move: $\boxed{3 \to a}$",
        r"\boxed{\text{Move: } 3a}",
        '{"thought": "hm", "move": "3a"}',
        "<move>3a</move>",
        "Move：３ａ",
        "1. Look.\n2. Move: 3a",
        "Move:\n1. 3a",
        "- Move: 3a (move 4H from column 3 to cell a)",
        "Move: 3a - 4H to cell a",
        "Move: 3a. 4H is then free.",
        "Move: 3a to free the ace",
        "Move: 3a, because it frees the ace",
        "Move: 3a\nThe legal moves: 1a 2a. Remove: 12",
        "<think>Move: 12 is bad.</think>\n3a",
    ],
    "12": ["Move: 12.", "12", "Move: 1 -> 2", "Move: 12. That frees an ace.", "Move: 12 is best"],
    "3h": ["Move: 3H", "Move: 3 -> home", "Move: 3 to the foundation", "Move: 3h to free a column"],
    "ah": ["Move: ah", "AH", "Move: a -> h.", "Move: ah because it is next"],
    "38v3": ["Move: 38V3", "Move: 3 -> 8 v3."],
    "103": ["Move: 103", "Move: 10 -> 3"],
    "110va": ["Move: 110vA"],
    None: [
        "",
        "Move:",
        "I resign",
        "I have 12",
        "There are 52",
        "It could be",
        "Perhaps 3a, perhaps 4b",
        "Move: 3a\nNo, wait. Move: none",
        "Move: I am not sure\n3a",
        "Move: be careful",
        "Move: ah, I see",
        "Move: a card",
        "Move: 12 cards are left",
        "Move: 3H to cell a",
        "Move: 3C -> a",
        "Move: 3C -> 4H",
        "Move: 3D -> 4S",
        "Move: 4D onto 5S",
        "Move: 2C to the foundation",
        "Move: 3a or 4b",
        "Move: 3a/4b",
        "Move: 3a, 4b",
        "3a\n4b",
        "Move: 3",
        "Move: 3abc",
        "Move: 12.5",
        "Move: 1234",
        "Move: 38v",
        "Remove: 3a",
        "<think>Move: 3a</think>",
    ],
}


@pytest.mark.parametrize("move", MOVES)
def test_a_reply_gives_the_move_that_it_names(move):
    assert {reply: text.read_move(reply) for reply in MOVES[move]} == dict.fromkeys(
        MOVES[move], move
    )


SOLUTIONS = [
    "Solution: 3a 12 ah 4h",
    "3a 12 ah 4h",
    "Solution: 1a 1b\nNo. **Solution:** 3A, 12, AH, 4H.",
    "Solution: 3a; 12; ah; 4h. That wins in 12 moves.",
    "Solution: 3a 12 ah 4h. 12 cards then go home.",
    "Solution: 3a 12 ah 4h\n\n16 cards then go home.",
    "Solution: 3a 12 ah 4h wins",
    "Solution: 3a -> 12 -> ah -> 4h",
    "Solution: 3a - 12 - ah - 4h",
    "Solution: 3a. 12. ah. 4h.",
    "Solution: 3 -> a, 1 -> 2, a -> h, 4 -> h",
    "Solution: 3a, then 12, then ah and finally 4h",
    "Solution: 3a (4H), 12 (2C onto 3D), ah (4H), 4h (3S)",
    'Solution: ["3a", "12", "ah", "4h"]',
    "Solution:\n```\n3a 12\nah 4h\n```\nDone.",
    "## Solution\n\n- 3a\n- 12\n- ah\n- 4h",
    "Solution:\n1. 3a\n2. 12\n3. ah\n4. 4h",
    "Solution: 1. 3a 2. 12 3. ah 4. 4h",
    "Solution:\n1) **3a**: frees the ace\n2) 12 moves a run\n   - with care\n3) ah\n4) 4h",
    "Solution: here they are:\nStep 1: 3a - 4H to cell a\nStep 2: 12\nMove 3: ah\nMove 4: 4h",
    "Solution:\n1. 3a - 4H\n2. 12: 2H -> 3C\n3. ah (4H - at last), 4h",
    "Solution: 3a 12 ah 4h or 1a 1b\n2a",
    "Solution: 3a 12 ah 4h\nAlternatively:\n1a 1b",
]


def test_a_solution_is_read_in_any_layout():
    read = {reply: " ".join(read_moves(reply)) for reply in SOLUTIONS}
    assert read == dict.fromkeys(SOLUTIONS, "3a 12 ah 4h")


@pytest.mark.parametrize("item", ["{}. {}\n", "{}) {} ", "{}: {}.\n", "**{}.** `{}`\n"])
def test_the_numbers_of_a_long_list_are_not_moves(item):
    moves = random.Random(0).choices(["12", "13", "21", "3a", "110", "ah"], k=130)
    reply = "Solution:\n" + "".join(item.format(*pair) for pair in enumerate(moves, 1))
    assert read_moves(reply) == moves


def test_arrows_part_moves_that_look_like_cards():
    assert read_moves("Solution: 3c -> a1 -> 2H -> ah -> 4d") == ["3c", "a1", "2h", "ah", "4d"]


def test_a_card_after_a_move_between_columns_is_no_second_move():
    for reply in ["Solution:\n1. 46  7C", "Solution:\n1) 13 2S\n2) 76 8H", "Solution:\n16, 9D"]:
        assert read_moves(reply) == []


def test_prose_is_no_solution():
    for reply in ["Solution: 12 moves are needed", "Solution: unknown\n3a", "Try 3a 4b", "3a?"]:
        assert read_moves(reply) == []


def test_chat_messages_are_read():
    message = {"role": "assistant", "content": "Move: 3a"}
    user = {"role": "user", "content": "Move: 12"}
    parts = [{"type": "reasoning", "reasoning": "Move: 12"}, {"type": "text", "text": "3a"}]
    for reply in [
        message,
        [message],
        [{"role": "assistant", "content": "Move: 4b"}, user, message, user],
        SimpleNamespace(**message),
        {"role": "assistant", "content": parts},
        b"\xff Move: 3a",
    ]:
        assert text.read_move(reply) == "3a"
    for reply in [None, [], [user], {"role": "assistant", "content": None, "tool_calls": []}]:
        assert text.read_move(reply) is None
    with pytest.raises(fc.WrongType, match="not int"):
        text.read_move(34)


@pytest.mark.parametrize(
    "unit", ["move", "Move: ", " ", "\n", "*", "(", "1", "1. ", "3a (", "3a,", "-", "\u0323\u0301"]
)
def test_a_megabyte_is_read_in_linear_time(unit):
    # A quadratic pattern would take minutes.
    noise = unit * (2**20 // len(unit))
    assert text.read_move(f"{noise}\nMove: 3a") == "3a"
    assert read_moves(f"Solution: 4b {noise}")[0] == "4b"


def test_noise_gives_no_move_that_the_engine_cannot_read():
    rng, game = random.Random(0), fc.Game(deal=1)
    pieces = [*"1309ahvV.:,()\n -*`٣ǅİ\0\ud800", "10", "->", " to ", "Move:", "Solution:", "cell"]
    found = []
    for _ in range(3000):
        reply = rng.choice(["Move:", "Solution:"]) + "".join(rng.choices(pieces, k=6))
        found += filter(None, [text.read_move(reply), *read_moves(reply)])
    assert len(found) > 10
    for move in found:
        game.why_not(move)


SAMPLES = Path(__file__).with_name("replies.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("sample", list(map(json.loads, SAMPLES)), ids=lambda each: each["reply"])
def test_an_awkward_reply_gives_what_it_means(sample):
    read = " ".join(read_moves(sample["reply"], sample["kind"])) or None
    assert read == sample["means"] or (read is None and sample["may_be_unread"])


# In these, @ stands for the moves that are meant, % for others, and LABEL for the label's word.
PLAIN = [
    "LABEL: @",
    "**LABEL:** `@`.",
    "\n## LABEL\n\n```\n@\n```\nDone",
    'Final LABEL: "@" (it frees the ace)',
    "LABEL: <|begin_of_box|>@<|end_of_box|>",
    r"LABEL: $\boxed{\text{@}}$",
    "LABEL: ~~%~~ @",
]
BEFORE = [
    "",
    "The 12 cards of column 3 block AH. ",
    "<think>LABEL: %</think>",
    "analysisMaybe LABEL: %.assistantfinal",
    "LABEL: %\nThat fails.\n",
    "A tempting LABEL: %\n",
]
AFTER = [
    "",
    "<|im_end|>",
    ". 2H then goes home.",
    "\n\n12 cards are left.",
    "\nAH, 2C and 3H follow.",
    "\nThe reason for this LABEL: 4h can follow.",
]
DOUBTFUL = [
    "LABEL: @\nAnother LABEL: %",
    "LABEL: @\nAlternatively, LABEL: %",
    "LABEL: @ (a worse LABEL: %)",
    "LABEL: @\n<think>Or LABEL: %",
    "Previous LABEL: %\nNow @.",
    "LABEL: % is illegal, so @",
    "LABEL: %\nNo. A better LABEL: @",
]
LISTS = ["{move} ", "{move}, then ", "\n{n}. {move}", "\n- {move} ({words})", "\n{move}: {words}"]
DOUBTFUL_LISTS = [
    "\n{n}. {move}  {card}",
    "\n{move}, {card} leaves",
    "\n{move} -> {card}",
    "\n{card} ({move})",
    "\n{card} (from {source}) to {target}",
    "\n{n}. {move}\n   - {card}, AH",
    "{move} frees a card, and next ",
    "({move}) ",
]


def place(slot):
    return "home" if slot == "h" else f"column {slot}" if slot.isdigit() else f"cell {slot}"


def random_line(rng, length):
    """The first moves of random play, each with the words in which a model may tell of it."""
    game, line = fc.Game(seed=rng.randrange(10**6)), []
    while len(line) < length and not game.stuck:
        action = rng.choice(game.legal_actions())
        move, words = game.write_move(action), game.describe(action)
        places = {"source": place(move[0]), "target": place(move[1])}
        line.append({"move": move, "words": words, "card": words.split()[1], **places})
        game.play(action)
    return line


@pytest.mark.parametrize("label", ["move", "solution"])
def test_wrapped_moves_come_back_as_themselves_or_not_at_all(label):
    rng, unread = random.Random(0), 0
    for _ in range(1500):
        line = random_line(rng, 1 if label == "move" else rng.randint(1, 14))
        meant, other = [step["move"] for step in line], rng.choice(["7g", "8e", "5f"])
        is_plain = rng.random() < 0.5
        frame, item = rng.choice(PLAIN), rng.choice(LISTS)
        if not is_plain:
            frame, item = rng.choice(
                [(rng.choice(DOUBTFUL), "{move} "), (PLAIN[0], rng.choice(DOUBTFUL_LISTS))]
            )
        moves = "".join(item.format(n=n, **step) for n, step in enumerate(line, 1))
        reply = rng.choice(BEFORE) + frame + rng.choice(AFTER)
        reply = reply.replace("@", moves.removesuffix(", then ").strip(" ")).replace("%", other)
        read = read_moves(reply.replace("LABEL", label.title()), label)
        assert read == meant or not (read or is_plain), reply
        unread += not read
    assert unread > 100


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("<think>Move: 3a", "cut off"),
        ("Move: 3a\nNext move: 4b", "which answer counts"),
        ("Move: 3a 4b", "more than one"),
        ("Move: 3a\nWait, that cell is full.", "take back"),
        ("Move: 3a\nThat cell is full, so 3b.", "take back"),
        ("Move: 6C, the top of column 5", "name a card"),
        ("Move: 38 (only the top card)", "14v1"),
    ],
)
def test_a_model_is_told_why_its_reply_gave_no_move(reply, reason):
    env = text.FreeCellTextEnv()
    env.reset(seed=0)
    prompt, *_, info = env.step(reply)
    assert info["illegal"]
    assert reason in prompt


def test_a_score_says_why_a_solution_was_unread():
    score = text.score(text.puzzles(1, 1, "test")[0], "Solution: 4a frees the ace, then 3b")
    assert (score.reward, score.legal_moves) == (0, 0)
    assert "A remark has a move" in score.message


def test_a_message_without_content_warns_of_its_keys():
    with pytest.warns(UserWarning, match=r"no 'content'.*\['role', 'text'\]"):
        assert text.read_move([{"role": "assistant", "text": "Move: 3a"}]) is None
