"""The board as a picture. It needs no system font: Pillow brings one, and the suits are drawn."""

import math
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from PIL import Image, ImageDraw, ImageFont

from freecell._core import Game, Rules
from freecell._render.cards import (
    CELL_LETTERS,
    CLUBS,
    DIAMONDS,
    FOUNDATION_ORDER,
    HEARTS,
    RANKS,
    is_red,
    piles,
)

# Lengths are in pixels, and even, as video encoders want the size of a frame to be.
_WIDTH, _HEIGHT = 72, 100
_GAP = 12
_PITCH = _WIDTH + _GAP
_MARGIN = 24
_LABEL = 22
_FAN = 28
_RING = 5
_SLOTS_TOP = _LABEL + 8
_COLUMNS_TOP = _SLOTS_TOP + _HEIGHT + _LABEL + 12
# Pillow does not smooth the edges of shapes, so they are drawn this much larger and reduced.
_OVERSAMPLE = 4

_FELT = (22, 101, 68)
_HOLLOW = (17, 85, 57)
_MARKING = (62, 140, 105)
_CHALK = (165, 208, 186)
_PAPER = (253, 253, 248)
_EDGE = (120, 130, 125)
_RED = (196, 24, 42)
_BLACK = (28, 30, 36)
_HIGHLIGHT = (255, 214, 40)

_Colour = tuple[int, int, int]
_Points = list[tuple[float, float]]


def draw(game: Game, moved: Collection[int] = ()) -> Image.Image:
    """An RGB picture of the position, whose size depends only on the rules.

    The cards that have just `moved` get a ring.
    """
    rules = game.rules
    picture = _empty_table(rules).copy()

    def put(cards: Sequence[int], left: int, top: int) -> None:
        fan = min(_FAN, _fan_room(rules) / max(1, len(cards) - 1))
        tops = [top + round(depth * fan) for depth in range(len(cards))]
        first_moved = next((card for card in cards if card in moved), None)
        for card, top in zip(cards, tops, strict=True):
            if card == first_moved:
                right, bottom = left + _WIDTH - 1, tops[-1] + _HEIGHT - 1
                box = left - _RING, top - _RING, right + _RING, bottom + _RING
                ImageDraw.Draw(picture).rounded_rectangle(box, 7 + _RING, _HIGHLIGHT, _BLACK)
            picture.paste(_face(card), (left, top), _face(card))

    slots = [*_cell_lefts(rules), *_foundation_lefts(rules)]
    for left, pile in zip(slots, piles(game), strict=False):
        put(pile[-1:], left, _SLOTS_TOP)
    for left, column in zip(_column_lefts(rules), game.columns, strict=True):
        put(column, left, _COLUMNS_TOP)
    return picture


def _size(rules: Rules) -> tuple[int, int]:
    # Cells and foundations stand a little apart.
    widest = max(rules.columns * _PITCH, (rules.cells + 4) * _PITCH + 2 * _GAP)
    return widest - _GAP + 2 * _MARGIN, _COLUMNS_TOP + _fan_room(rules) + _HEIGHT + _MARGIN


def _fan_room(rules: Rules) -> int:
    """Room for a dealt column and half of the longest run. Taller columns are squeezed."""
    return _FAN * (math.ceil(4 * rules.ranks / rules.columns) + rules.ranks // 2 - 1)


def _lefts(first: int, count: int) -> range:
    return range(first, first + count * _PITCH, _PITCH)


def _cell_lefts(rules: Rules) -> range:
    return _lefts(_MARGIN, rules.cells)


def _foundation_lefts(rules: Rules) -> range:
    return _lefts(_size(rules)[0] - _MARGIN + _GAP - 4 * _PITCH, 4)


def _column_lefts(rules: Rules) -> range:
    return _lefts((_size(rules)[0] + _GAP - rules.columns * _PITCH) // 2, rules.columns)


@lru_cache(maxsize=8)
def _empty_table(rules: Rules) -> Image.Image:
    picture = Image.new("RGB", _size(rules), _FELT)
    pen = ImageDraw.Draw(picture)
    font = ImageFont.load_default(14)

    def mark(left: int, top: int, name: str, suit: int | None = None) -> None:
        hollow = _hollow(suit)
        picture.paste(hollow, (left, top), hollow)
        pen.text((left + _WIDTH // 2, top - 7), name, _CHALK, font, anchor="ms")

    for index, left in enumerate(_cell_lefts(rules)):
        mark(left, _SLOTS_TOP, CELL_LETTERS[index])
    for suit, left in zip(FOUNDATION_ORDER, _foundation_lefts(rules), strict=True):
        mark(left, _SLOTS_TOP, "h", suit)
    for index, left in enumerate(_column_lefts(rules)):
        mark(left, _COLUMNS_TOP, str(index + 1))
    return picture


def _blank(fill: _Colour, edge: _Colour) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """An oversampled card with nothing on it."""
    width, height = _WIDTH * _OVERSAMPLE, _HEIGHT * _OVERSAMPLE
    image = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 7 * _OVERSAMPLE, fill, edge, _OVERSAMPLE)
    return image, pen


@cache
def _hollow(suit: int | None) -> Image.Image:
    image, pen = _blank(_HOLLOW, _MARKING)
    if suit is not None:
        _draw_suit(pen, suit, _WIDTH / 2, _HEIGHT / 2, 19, _MARKING)
    return image.reduce(_OVERSAMPLE)


@cache
def _face(card: int) -> Image.Image:
    rank, suit = divmod(card, 4)
    ink = _RED if is_red(suit) else _BLACK
    image, pen = _blank(_PAPER, _EDGE)
    pen.text(
        (7 * _OVERSAMPLE, 22 * _OVERSAMPLE),
        RANKS[rank].replace("T", "10"),
        ink,
        ImageFont.load_default(22 * _OVERSAMPLE),
        anchor="ls",
        stroke_width=_OVERSAMPLE // 2,
    )
    _draw_suit(pen, suit, _WIDTH - 16, 14.5, 9, ink)
    _draw_suit(pen, suit, _WIDTH / 2, 62, 22, ink)
    return image.reduce(_OVERSAMPLE)


def _draw_suit(
    pen: ImageDraw.ImageDraw, suit: int, x: float, y: float, radius: float, ink: _Colour
) -> None:
    for shape in _suit_shapes(suit):
        points = [
            ((x + u * radius) * _OVERSAMPLE, (y + v * radius) * _OVERSAMPLE) for u, v in shape
        ]
        pen.polygon(points, ink)


@cache
def _suit_shapes(suit: int) -> list[_Points]:
    """Polygons that together make a suit's symbol, within -1..1 with y downwards."""
    if suit == DIAMONDS:
        side = _curve((0, -1), (0.25, -0.6), (0.5, -0.28), (0.78, 0))
        return [_mirrored(side + [(u, -v) for u, v in reversed(side)])]
    heart = _mirrored(
        _curve((0, -0.5), (0.15, -1.1), (0.95, -1.05), (0.95, -0.38))
        + _curve((0.95, -0.38), (0.95, 0.1), (0.3, 0.45), (0, 1))
    )
    if suit == HEARTS:
        return [heart]
    stem = _mirrored(_curve((0.05, 0), (0.05, 0.5), (0.12, 0.8), (0.36, 1)))
    if suit == CLUBS:
        leaves = [_circle(u, v, 0.43) for u, v in ((0, -0.55), (-0.52, 0.2), (0.52, 0.2))]
        return [*leaves, _circle(0, 0, 0.22), stem]
    return [[(0.93 * u, -0.84 * v - 0.16) for u, v in heart], stem]


def _curve(*controls: tuple[float, float]) -> _Points:
    """Points along a cubic Bézier curve."""

    def at(t: float, axis: int) -> float:
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
        return sum(weight * point[axis] for weight, point in zip(weights, controls, strict=True))

    return [(at(step / 16, 0), at(step / 16, 1)) for step in range(17)]


def _mirrored(right_half: _Points) -> _Points:
    return right_half + [(-u, v) for u, v in reversed(right_half)]


def _circle(u: float, v: float, radius: float) -> _Points:
    angles = (math.tau * step / 48 for step in range(48))
    return [(u + radius * math.cos(angle), v + radius * math.sin(angle)) for angle in angles]
