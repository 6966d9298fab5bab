"""Replies as models write them."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import pytest

import freecell as fc
from freecell import text
from freecell.text import _replies


def read_moves(reply, label="solution"):
    """The answer as a list, which is empty if there is none."""
    try:
        return _replies.read_moves(reply, label.title())
    except _replies.Unreadable:
        return []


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
        "```\nMove: 3a\n```\nThat should be good.",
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
        '{"thought": "It frees the ace.", "move": "3a"}',
        "<move>3a</move>",
        "Move：３ａ",
        "1. Look.\n2. Move: 3a",
        "Move:\n1. 3a",
        "- Move: 3a (move 4H from column 3 to cell a)",
        "Move: 3a: 4H to cell a",
        "Move: 3a. The 4H is then free.",
        "My final move: 3a",
        "Move: 3a, or rather 3a",
        "Move: 3a?",
        "Move: 3a\nWait, that cell is full.",
        "<b>Analysis</b>\nMove: 3a",
        "Move: 3a to free the ace",
        "Move: 3a, because it frees the ace",
        "<think>Move: 12 is bad.</think>\n3a",
    ],
    "12": [
        "Move: 12.",
        "12",
        "Move: 1 -> 2",
        "Move: 12. That frees an ace.",
        "Move: 12 - the best",
    ],
    "3h": ["Move: 3H", "Move: 3 -> home", "Move: 3 to the foundation", "Move: 3h to free a column"],
    "ah": ["Move: ah", "AH", "Move: a -> h.", "Move: ah\nIt is next."],
    "38v3": ["Move: 38V3", "Move: 3 -> 8 v3.", "Move: 38v3 (column 3 to column 8)"],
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
        "Move: 3A or 4C",
        "Move: 3a\nNo, ah is better.",
        "Move: 3a\nThe legal moves: 1a 2a",
        "Move: 3a - 4H to cell a",
        "Move: 6C\nThat frees the ace.",
        "Move: 12 is best",
        "Move: ah because it is next",
        "Move: 3 to a new column",
        "A tempting move: 3a",
        "3a frees the ace",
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
    r'{"solution": "3a 12\nah\n4h"}',
    "Solution: 3a; 12; ah; 4h. That wins in 12 moves.",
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
    "Solution:\n1) **3a**: frees the ace\n2) 12: a run\n3) ah\n4) 4h",
    "Solution:\nStep 1: 3a - the 4H to cell a\nStep 2: 12\nMove 3: ah\nMove 4: 4h",
    "Solution:\n1. 3a\n2. 12: 2H -> 3C\n3. ah (4H - at last), 4h",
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
    assert read_moves("Solution: 3c -> a1 -> 2h -> ah -> 4d") == ["3c", "a1", "2h", "ah", "4d"]


def test_a_card_among_moves_in_lower_case_or_before_a_remark_is_in_doubt():
    for reply in ["Solution:\n1) 13 2S\n2) 76 8H", "Solution: 4a 3C", "Solution:\n16, 9D leaves"]:
        assert read_moves(reply) == []
    assert read_moves("Solution: 46 7C") == ["46", "7c"]


def test_a_remark_with_another_move_leaves_no_solution():
    for remark in [" or 1a 1b", "\nAlternatively:\n1a 1b", "\n- with care\n4h", " (then 4h) 12"]:
        assert read_moves(f"Solution: 3a 12{remark}") == []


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
        [
            SimpleNamespace(type="human", content="Move: 12"),
            SimpleNamespace(type="ai", content="3a"),
        ],
        [{"role": "MODEL", "parts": ["Move: 3a"]}],
        [{"type": "text", "text": "3a"}, {"type": "tool_use", "input": {}}],
        [SimpleNamespace(text="3a", thought=None), SimpleNamespace(text="12", thought=True)],
    ]:
        assert text.read_move(reply) == "3a"
    for reply in [None, [], [user], {"role": "assistant", "content": None, "tool_calls": []}]:
        assert text.read_move(reply) is None


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (34, "not int"),
        (b"Move: 3a", "not bytes"),
        ([{"generated_text": "Move: 3a"}], "generated_text"),
        ({"choices": [{"message": {"content": "Move: 3a"}}]}, "choices"),
        ([{"role": "assistant", "text": "Move: 3a"}], r"keys \['role', 'text'\]"),
        ([{"role": "bot", "content": "Move: 3a"}], "'bot'"),
    ],
)
def test_a_shape_that_is_not_understood_is_an_error(reply, cause):
    with pytest.raises(fc.WrongType, match=cause):
        text.reward([reply], seed=[1], rules=["freecell"])


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("[THINK]", "[/THINK]"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("[Start thinking]", "[End thinking]"),
        ("【acme:thoughts】", "【/acme:thoughts】"),
        ("<scratchpad>", "</scratchpad>"),
    ],
)
def test_reasoning_is_known_by_its_kind(start, end):
    assert text.read_move(f"{start}\nMove: 12") is None
    assert text.read_move(f"{start}\nMove: 12\n{end}3a") == "3a"


@pytest.mark.parametrize(
    "token", ["</s>", "<end_of_turn>", "<|end|>", "<seed:eos>", "<｜end▁of▁sentence｜>", "<turn|>"]
)
def test_what_follows_the_turn_is_not_read(token):
    assert text.read_move(f"Move: 3a{token}\n<think>Hm.</think>\nMove: 12") == "3a"


@pytest.mark.parametrize(
    "unit",
    [
        "move",
        "Move: ",
        "<",
        "end_",
        ". ",
        " ",
        "\n",
        "*",
        "(",
        "1",
        "1. ",
        "3a (",
        "3a,",
        "-",
        "\u0323\u0301",
    ],
)
def test_a_long_reply_is_read_in_linear_time(unit):
    # A quadratic pattern would take minutes.
    noise = unit * (2**18 // len(unit))
    assert text.read_move(f"{noise}\nMove: 3a") == "3a"
    assert read_moves(f"Solution: 4b {noise}")[:1] == ["4b"]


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


@pytest.mark.parametrize(
    "sample", list(map(json.loads, SAMPLES)), ids=lambda each: str(each["reply"])
)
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
    "<seed:think>\nLABEL: %\n</seed:think>",
    "<|channel>thought\nLABEL: %<channel|>",
]
AFTER = [
    "",
    "<|im_end|>",
    "<|im_end|>\n<|im_start|>user\nGo on.<|im_end|>\n<|im_start|>assistant\nLABEL: %",
    "\nThe 2H then goes home.",
    "\nThe reason for this LABEL: it should be best.",
]
DOUBTFUL_AFTER = [
    ". 2H then goes home.",
    "\n\n12 cards are left.",
    "\nAH, 2C and 3H follow.",
    "\nThe reason for this LABEL: 4h can follow.",
    "\nUser: Go on.\nAssistant: LABEL: %",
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
        reply = (
            rng.choice(BEFORE) + frame + rng.choice(AFTER if is_plain else AFTER + DOUBTFUL_AFTER)
        )
        reply = reply.replace("@", moves.removesuffix(", then ").strip(" ")).replace("%", other)
        read = read_moves(reply.replace("LABEL", label.title()), label)
        # "ah" is also a word, so it is in doubt before a remark.
        may_be_unread = not is_plain or "ah: " in reply
        assert read == meant or (may_be_unread and not read), reply
        unread += not read
    assert unread > 100


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("<think>Move: 3a", "cut off"),
        ("I would play 3a.", 'No line starts with "Move:"'),
        ("Move: 3a 4b", "more than one"),
        ("Move: 3a\nThat cell is full, so 3b.", "another move, 3b"),
        ("Move: 6C, the top of column 5", "name a card"),
        ("Move: be careful", "may be prose"),
    ],
)
def test_a_model_is_told_why_its_reply_gave_no_move(reply, reason):
    env = text.FreeCellTextEnv()
    env.reset(seed=0)
    prompt, *_, info = env.step(reply)
    assert info["illegal"]
    assert info["unreadable"]
    assert reason in prompt


def test_a_score_says_why_a_solution_was_unread():
    score = text.score(text.puzzles(1, 1, "test")[0], "Solution: 4a frees the ace, then 3b")
    assert (score.reward, score.legal_moves, score.unreadable) == (0, 0, True)
    assert "A remark holds another move, 3b" in score.message


def test_a_draft_that_was_cut_off_earns_nothing():
    (puzzle,) = text.puzzles(1, 1, "test")
    draft = f"<seed:think>Let me try.\nSolution: {puzzle['solution']}\nI should check"
    assert text.score(puzzle, draft).reward == 0
    assert text.score(puzzle, f"{draft}</seed:think>{puzzle['solution']}").reward == 1


def test_every_listed_move_is_read_with_its_description():
    rng = random.Random(0)
    for step in (step for _ in range(50) for step in random_line(rng, 40)):
        assert text.read_move("Move: {move} ({words})".format(**step)) == step["move"]
