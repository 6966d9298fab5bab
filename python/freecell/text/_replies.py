"""Reads the moves of a reply by the grammar in the manual, in linear time, and guesses nothing."""

import re
import unicodedata

from freecell._render.cards import CELL_LETTERS
from freecell.text._messages import text_of

# Chat models end a turn with tokens such as "<|im_end|>", and mark reasoning as in "<think>".
_END_OF_TURN = re.compile(
    r"(?i)<\|?(?:\w{1,9}:)?(?:im_end|eos|eot(?:_id)?|end.?of.?(?:turn|text|sentence)\w*)\|?>"
    r"|</s>|<turn\|>|<\|(?:return|user)\|>|<\|end\|>(?!<\|start)"  # Before "start" a turn goes on.
)
_REASONING_TAG = r"[\w|:]{0,20}(?:think|thought|reason|analysis|scratchpad)[\w|]{0,20}[>\])}▷】⟩]"
_STARTS_REASONING = re.compile(
    rf"(?i:[<\[({{◁【⟨](?:start |begin )?{_REASONING_TAG}|channel\|?>(?:thought|analysis))"
    r"|^analysis[A-Z]"  # Decoding without special tokens joins a channel's name to its text.
)
_ENDS_REASONING = re.compile(
    rf"(?i)(?:/|end[ _]){_REASONING_TAG}|<channel\|>|(?:assistant|channel\|>)final"
)
_ARROW = re.compile(r"(?i)[-=–—]{1,2}>|-&gt;|[⇒⟶➔➜➡]|\\(?:to|(?:long)?rightarrow)(?![a-z])")
_MARKUP = re.compile(
    r"(?im)```[a-z]{3,12}(?= ?$)|~~[^~]{1,80}~~"  # A code fence's language, and struck text.
    r"|<\|[^<>]{1,40}\|>|</?(?:[a-z_]{3,20}|[bips]|br|li|[ou]l)/?>|&nbsp;"  # Tokens and HTML.
    r"""|\\n(?!ew)|\\[a-z]{3,12}|[*_`"'“”‘’«»$~\[\]{}<\\\u200b\ufe0f\ufeff]"""  # LaTeX and marks.
)
# `read_moves` puts "Move" or "Solution" in the place of LABEL.
_LABEL = r"(?im)(?:^|[.!?])[^\w\n]{0,9}(?:(?:final|best|my) ){0,3}LABEL ?(?::|$)"
_PLACE = rf"(?:(?:empty )?col(?:umn)? ?)?(10|[1-9])|(?:(?:empty |free ?)?cell ?)?([{CELL_LETTERS}])"
_MOVE = re.compile(
    rf"(?i)\b(?:{_PLACE})"  # The source: a column's number, or a cell's letter.
    r"(?: ?[→>–-] ?| to | (?=\w{1,2} ?\.?$))?"  # A mere space joins places only at a line's end.
    rf"(?:{_PLACE}|h|home|(?:the )?foundations?)"  # The destination.
    r"(?:[ (-]*v ?([0-9a-f]{1,2}))?(?!\w|\.\d)"  # The number of cards, and the end of the word.
)
_LIST_NUMBER = re.compile(r"(?i)(?:(?:move|step) #?(\d{1,4}) ?[.):–—-]|(\d{1,4})[.):]) (?=\S)")
_BRACKETS = re.compile(r"\([^()]*\)")
_LINK = r"[ ,;.!|)&•+→>–—-]|\b(?:then|and|next|finally|followed by)\b"
_BETWEEN_MOVES = re.compile(rf"(?i)(?:{_LINK}|^\((?=\w+\))|{_BRACKETS.pattern})*")
_CARD = re.compile(r"(?:10|[2-9AK])[CDH]")
# Some moves are also words or numbers, and may be the start of prose if more text follows them:
# "ah, I see", "12 cards", "3 to a new column".
_PROSE = re.compile(r"(?i)(?:ad|ah|am|be|eh|me)\b ?[^ (]|(?:\d\d+|\w+ to a) \w")
_WORD_IN_A_REMARK = re.compile(r"Ah|(?i:ad|am|be|me)")


class Unreadable(Exception):
    """A reply gives no answer. The message tells the model why."""


def read_moves(reply: object, label: str) -> list[str]:
    """The moves after the label `"Move"` or `"Solution"`. There is at least one."""
    *before, answer = re.split(_LABEL.replace("LABEL", label), _plain_text(text_of(reply)))
    written, remarks = _moves_and_remarks(answer.strip().splitlines())
    if not written or (remarks and not before):
        raise Unreadable(f'No line starts with "{label}:" and then a move in the notation.')
    has_lower_case = any(move[0].islower() for move in written)
    has_capitals = any(move[0].isupper() for move in written)
    if (remarks or has_lower_case) and any(_CARD.fullmatch(move[0]) for move in written):
        raise Unreadable("It seems to name a card, but a move names two places, in lower case.")
    moves = list(map(_notation, written))
    if label == "Move" and len(set(moves)) > 1:
        raise Unreadable("It has more than one move.")
    # Another move in a remark makes the answer ambiguous. A remark may still repeat a move of the
    # answer, and name a card such as 6C, unless the answer's own moves are in capitals too.
    known = {*moves, *(move.partition("v")[0] for move in moves)}
    for found in (found for remark in remarks for found in _MOVE.finditer(remark)):
        is_card = _CARD.fullmatch(found[0]) and not has_capitals
        if not (_notation(found) in known or is_card or _WORD_IN_A_REMARK.fullmatch(found[0])):
            raise Unreadable(f"A remark holds another move, {_notation(found)}: leave it out.")
    return moves


def _plain_text(text: str) -> str:
    """The lines of the turn that follow its reasoning, without markup."""
    # Each character is normalised alone, since a long row of combining marks takes quadratic time.
    text = text.translate({ord(char): unicodedata.normalize("NFKC", char) for char in set(text)})
    text = _ENDS_REASONING.split(_END_OF_TURN.split(text)[0])[-1]
    if _STARTS_REASONING.search(text):
        raise Unreadable("The reasoning was cut off before the answer.")
    lines = (_MARKUP.sub(" ", _ARROW.sub("→", line)) for line in text.splitlines())
    return "\n".join(" ".join(line.split()) for line in lines)


def _moves_and_remarks(lines: list[str]) -> tuple[list[re.Match[str]], list[str]]:
    """Takes the moves that open each line, until one opens with prose. All else is a remark."""
    moves, remarks, number = list[re.Match[str]](), list[str](), 0
    for index, line in enumerate(lines):
        last, at = None, 0
        while between := _BETWEEN_MOVES.match(line, at):
            remarks += _BRACKETS.findall(between[0])
            # "12." numbers an item only in a numbered list. Elsewhere it is a move and a full stop.
            if item := _LIST_NUMBER.match(line, at := between.end()):
                is_next = number > 0 and (not last or item[2] == str(number + 1))
                if item[1] or is_next or not _MOVE.fullmatch(item[2]):
                    number, at = int(item[1] or item[2]), item.end()
            if not (move := _MOVE.match(line, at)):
                break
            moves.append(move)
            last, at = move, move.end()
        if remark := line[at:]:
            remarks.append(remark)
            if not last:
                return moves, remarks + lines[index + 1 :]
            if _PROSE.match(line, last.start()):
                raise Unreadable(f"{_notation(last)} may be prose: write nothing after the move.")
    return moves, remarks


def _notation(move: re.Match[str]) -> str:
    from_column, from_cell, to_column, to_cell, count = move.groups()
    places = (from_column or from_cell) + (to_column or to_cell or "h")
    return (f"{places}v{count}" if count else places).lower()
