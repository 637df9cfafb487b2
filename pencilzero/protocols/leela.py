"""Leela Zero's extensions of GTP, which report on a search while it runs."""

import math
import re
from collections.abc import Generator, Iterable, Iterator

from pencilzero.agents.base import Agent
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import State
from pencilzero.envs.notation.dialects import Translator
from pencilzero.protocols.gtp_analysis import Findings
from pencilzero.protocols.lookahead import Lookahead

_LEAST_INTERVAL = 0.1  # A search has news no more often.


def colour_and_interval(arguments: Iterable[str]) -> tuple[str | None, float]:
    """Read Leela Zero's `[COLOUR] [[interval] CENTISECONDS] [minmoves N]`."""
    form = r"(?:(b|w|black|white) )?(?:(?:interval )?([0-9]{1,6}) )?(?:minmoves [0-9]+ )?"
    if not (found := re.fullmatch(form, "".join(f"{word} " for word in arguments).lower())):
        raise UserError("syntax error; it takes a colour and an interval, and no avoid or allow")
    return found[1], max(int(found[2] or 100) / 100, _LEAST_INTERVAL)


def reports_until_input(
    words: Translator, agent: Agent, state: State, interval: float, commands: Lookahead
) -> Iterator[str]:
    """Yield a line after each interval, and at least one. Only the next line of input ends this."""
    with agent.think(state, math.inf) as thinking:
        told = None
        while not commands.has_arrived(interval):
            found = thinking.result() if thinking.wait(0) else thinking.latest
            if found is not None and found is not told:
                yield Findings(words, told := found, state.to_move).info()
        if told is None:
            yield Findings(words, thinking.stop(), state.to_move).info()


def reports_until_move(
    words: Translator, agent: Agent, state: State, interval: float
) -> Generator[str, None, str]:
    """Yield a line after each interval of a move's search and at its end, and return the move."""
    with agent.think(state) as thinking:
        while not thinking.wait(interval):
            if thinking.latest:
                yield Findings(words, thinking.latest, state.to_move).info()
        found = thinking.result()
    yield Findings(words, found, state.to_move).info()
    return found.line[0]
