"""A position for the terminal, in colour."""

from rich.console import Console
from rich.text import Text

from pencilzero.envs.core.game import State
from pencilzero.envs.core.picture import Disc, Shape
from pencilzero.envs.notation.teaching import text_of
from pencilzero.reports.raster import DOT_RADIUS, STONES, STYLES, rasterise

# In a game's own text, these marks and words stand for the inks.
_INK_WORDS = {
    "faint": r"(?<!\S)\.(?!\S)",
    "black": rf"\b{STONES['black']}\b",
    "white": rf"\b{STONES['white']}\b",
    "blue": r"\b(B|[Bb]lue)\b",
    "red": r"\b(R|[Rr]ed)\b",
    "green": r"\b[Gg]reen\b",
    "yellow": r"(?<!\S)o(?!\S)",
}


def board_text(state: State) -> Text:
    """Draw a position in the game's own text, or else from its picture, with its caption."""
    picture, rules = state.picture(), state.game.rules
    own = rules.text(state.array.copy()) if picture.shapes else text_of(rules, state.array)
    board = rasterise(picture) if own is None else _coloured(own)
    if own is None and STONES.keys() <= {s.fill for s in picture.shapes if _is_stone(s)}:
        board.append("\n").append(_coloured("X is black, and O is white."))
    if picture.caption not in board.plain:
        board.append("\n").append(_coloured(picture.caption))
    return board


def plain_console() -> Console:
    """Make a console that reads no markup, breaks no line, and uses colour only on a terminal."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    if reconfigure := getattr(console.file, "reconfigure", None):
        reconfigure(errors="replace")
    return console


def _is_stone(shape: Shape) -> bool:
    return isinstance(shape, Disc) and shape.radius >= DOT_RADIUS


def _coloured(plain: str) -> Text:
    text = Text(plain)
    for ink, pattern in _INK_WORDS.items():
        text.highlight_regex(pattern, STYLES[ink])
    return text
