"""How hard each level's test puzzles are, as a Markdown table: `python benches/puzzles.py`."""

import statistics

import freecell as fc
from freecell import text

REPEATS = 200
TRAINING_PUZZLES, BEAM_WIDTH, LONGEST_REPLY = 4000, 20, 12


def best_fixed_reply(level: int) -> str:
    """The reply that wins the most training puzzles, of those that a beam search finds."""
    rules = text.LEVELS[level]
    columns, cells = "12345678"[: rules.columns], "abcd"[: rules.cells]
    moves = [source + target for source in columns for target in f"{columns}{cells}h"]
    moves += [source + target for source in cells for target in f"{columns}h"]
    puzzles = text.puzzles(level, TRAINING_PUZZLES // level, "train")
    games = [fc.Game(seed=puzzle["seed"], rules=rules, autoplay="safe") for puzzle in puzzles]

    # An entry is a reply's promise, its wins, its moves, and the games in which it is still legal.
    beam, best = [(0.0, 0, "", games)], (0, "")
    for _ in range(LONGEST_REPLY):
        longer = {}
        for _, wins_before, reply, games in beam:
            for move in moves:
                after = [game.copy() for game in games if not game.why_not(move)]
                for game in after:
                    game.play(move)
                going = [game for game in after if not game.won]
                wins = wins_before + len(after) - len(going)
                promise = wins + sum(sum(game.foundations) for game in going) / (4 * rules.ranks)
                # Replies of equal promise mostly differ only in their order or their cells.
                longer[promise] = (promise, wins, f"{reply} {move}", going)
                best = max(best, (wins, f"{reply} {move}"), key=lambda found: found[0])
        beam = [longer[promise] for promise in sorted(longer)[-BEAM_WIDTH:]]
    return best[1].strip()


print("| level | cards | columns | cells | decisions | range | random play wins ", end="")
print("| best fixed reply wins |")
print("|---:|---:|---:|---:|---:|---:|---:|---:|")
replies = {}
for level, rules in text.LEVELS.items():
    puzzles = text.puzzles(level, split="test")
    decisions = [len(puzzle["solution"].split()) for puzzle in puzzles]
    seeds = [puzzle["seed"] for puzzle in puzzles]
    report = fc.evaluate(fc.Policy("random"), seeds=seeds, rules=rules, repeats=REPEATS)
    replies[level] = best_fixed_reply(level)
    fixed = statistics.mean(text.score(puzzle, replies[level]).won for puzzle in puzzles)
    print(
        f"| {level} | {4 * rules.ranks} | {rules.columns} | {rules.cells} "
        f"| {statistics.mean(decisions):.1f} | {min(decisions)} to {max(decisions)} "
        f"| {100 * report.win_rate:.3g}% | {100 * fixed:.3g}% |"
    )
print("\nFixed replies:", replies)
report = fc.evaluate(fc.Policy("random"), seeds=fc.TEST_SEEDS[:10_000], rules=fc.Rules(ranks=7))
print(f"With seven ranks, eight columns and four cells, random play wins {report.win_rate:.2%}.")
