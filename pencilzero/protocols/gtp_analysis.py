"""An agent's analysis in the forms that board GUIs read."""

from itertools import islice, takewhile

from pencilzero.agents.base import Analysis
from pencilzero.agents.preferences import preferences
from pencilzero.envs.notation.dialects import BLACK, COLOURS, SWAP, Translator

_MOST_MOVES = 20
_FAINTEST = 0.01
"""The heat map leaves out moves that have less than this much of the best one's share."""


class Findings:
    """The analysis of a position in which `colour` is to move. A draw counts as half a win."""

    def __init__(self, words: Translator, analysis: Analysis, colour: int) -> None:
        self._words, self._analysis, self._colour = words, analysis, colour

    def win_rate(self) -> str:
        """Return each colour's chance and the best move, on one line."""
        found = self._analysis
        black = _chance(found.value[BLACK])
        chances = zip(COLOURS, (black, 1 - black))
        text = ", ".join(f"{colour.title()} {chance:.1%}" for colour, chance in chances)
        visits = sum(found.visits.values())
        grounds = ", proved" if found.is_proved else f", {visits:,} visits" * bool(visits)
        return f"{text}; best {self._vertex(found.line[0])}{grounds}"

    def best_line(self) -> str:
        """Return the points of the best line, for a command of the type `var`."""
        return " ".join(map(self._vertex, _before_swap(self._analysis.line)))

    def move_rates(self) -> str:
        """Return points with the mover's chance in per cent, for the type `pspairs`."""
        chances = self._chances().items()
        return " ".join(f"{self._vertex(m)} {100 * c:.0f}" for m, c in chances if m != SWAP)

    def heat_map(self) -> str:
        """Return how much the agent likes each point, for the type `gfx`.

        HexGui reads all between `INFLUENCE` and `TEXT` as points with values from 0 to 1. GoGui
        would draw those as black territory, so it gets colours and labels.
        """
        shares = preferences(self._analysis)
        most = max(shares.values())
        warm = (move for move in shares if move != SWAP and shares[move] >= _FAINTEST * most)
        heat = {self._vertex(move): shares[move] / most for move in warm}
        if self._words.dialect.slant:
            lines = ["INFLUENCE " + " ".join(f"{point} {h:.3f}" for point, h in heat.items())]
        else:
            lines = [f"COLOR {_blue_to_green(h)} {point}" for point, h in heat.items()]
            lines.append(f"LABEL {self.move_rates()}")
        return "\n".join([*lines, f"TEXT {self.win_rate()}"])

    def info(self) -> str:
        """Return a line as Leela Zero's `lz-analyze` writes it, in ten-thousandths.

        A move that the solver or minimax has valued has one visit, as GUIs hide those with none.
        """
        found, entries = self._analysis, []
        for order, (move, chance) in enumerate(self._chances().items()):
            line = _before_swap(found.line_of(move)) or [move]
            entries.append(
                f"info move {self._vertex(move)} visits {max(found.visits[move], 1)} "
                f"winrate {round(10_000 * chance)} prior {round(10_000 * found.priors[move])} "
                f"order {order} pv {' '.join(map(self._vertex, line))}"
            )
        return " ".join(entries)

    def _chances(self) -> dict[str, float]:
        """Return the mover's chance after each of the best moves, the best first."""
        found = self._analysis
        values = {found.line[0]: found.value[self._colour]} | found.values | found.proved
        return {move: _chance(value) for move, value in islice(values.items(), _MOST_MOVES)}

    def _vertex(self, move: str) -> str:
        vertex = self._words.vertex_of(move)
        return vertex if self._words.dialect.slant else vertex.upper()


def _chance(value: float) -> float:
    return min(max((value + 1) / 2, 0.0), 1.0)


def _before_swap(line: list[str]) -> list[str]:
    """GUIs draw a line as stones of alternating colours, which cannot show a swap."""
    return list(takewhile(lambda move: move != SWAP, line))


def _blue_to_green(heat: float) -> str:
    """Return HexGui's colour for a value, paled so that a label can be read on it."""
    return f"#60{round(0x80 + 0x7F * heat):02x}{round(0xFF - 0x9F * heat):02x}"
