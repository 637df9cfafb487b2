"""From another program's list of black and white stones to a record of ours."""

import logging
from typing import Any, NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.core.game import State
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.notation.dialects import COLOURS, SWAP_WORDS, Translator
from pencilzero.records.record import Context, Record

PASS, RESIGN = "pass", "resign"
log = logging.getLogger(__name__)


class Step(NamedTuple):
    colour: int
    vertex: str
    """A point in the game's GTP dialect, a word for the swap, PASS or RESIGN."""
    is_move: bool = True
    """If not, the stone was set up."""


class StoneGame(NamedTuple):
    size: int
    steps: list[Step]
    to_move: int | None = None
    """Who is to move after the last step, where the record says so."""
    players: tuple[str, ...] = ()
    """Whoever began as Black, and the other."""
    offers_swap: bool = False
    """Whether the rule is known to have been in force, even if nobody used it."""


def record_of(name: str, found: StoneGame, context: Context) -> Record:
    steps = [step for step in found.steps if step.vertex not in (PASS, RESIGN)]
    words = Translator(context.make(name, _options(name, found, steps)))
    count = _stones_to_set_up(steps)
    to_move = steps[count].colour if steps[count:] else found.to_move
    record = Record.of(_start(words, steps[:count], to_move), _moves(words, steps[count:]))
    quitters = [step.colour for step in found.steps if step.vertex == RESIGN]
    names = [record.seat_name(seat).lower() for seat in range(2)]
    resigned = names.index(COLOURS[quitters[0]]) if quitters else None
    return Record(record.states, record.moves, players=found.players, resigned=resigned)


def _options(name: str, found: StoneGame, steps: list[Step]) -> dict[str, Any]:
    rules: Any = registry.rules_of(name)
    options: dict[str, Any] = {"size": found.size}
    if rules.gtp.swap and (found.offers_swap or any(s.vertex in SWAP_WORDS for s in steps)):
        options["swap"] = True
    middle = f"{rules.gtp.letters[found.size // 2 % 25]}{found.size // 2 + 1}"
    begins_elsewhere = found.size % 2 == 0 or any(step.vertex != middle for step in steps[:1])
    if "free_start" in declared_options(rules) and begins_elsewhere:
        options["free_start"] = True
    return options


def _stones_to_set_up(steps: list[Step]) -> int:
    """Up to the last that is out of turn, as after a pass, they only make a position."""
    count = 0
    for number, step in enumerate(steps):
        earlier = steps[number - 1]
        follows = number > 0 and earlier.is_move and earlier.vertex not in SWAP_WORDS
        if not step.is_move:
            count = number + 1
        elif follows and step.colour == earlier.colour and step.vertex not in SWAP_WORDS:
            count = number
    if any(step.vertex in SWAP_WORDS for step in steps[:count]):
        raise UserError("it has stones out of turn after a swap")
    if moves := sum(step.is_move for step in steps[:count]):
        log.info(f"The record has stones out of turn, so it starts after its move {moves}.")
    return count


def _start(words: Translator, steps: list[Step], to_move: int | None) -> State:
    if not steps and not to_move:
        return words.game.initial()
    stones = (f"{COLOURS[step.colour]}: {_move(words, step.vertex)}" for step in steps)
    return words.game.position("\n".join(["black:", *stones]), to_move)


def _moves(words: Translator, steps: list[Step]) -> list[str]:
    """Programs disagree on the swap's name, but the colour that moves next shows what it did."""
    moves = []
    for step, following in zip(steps, [*steps[1:], None]):
        if step.vertex not in SWAP_WORDS:
            moves.append(_move(words, step.vertex))
            continue
        keeps_colours = (
            following.colour != step.colour if following else step.vertex != "swap-sides"
        )
        moves.append("swap-pieces" if keeps_colours else "swap")
    return moves


def _move(words: Translator, vertex: str) -> str:
    if vertex not in words.moves:
        raise UserError(f"{vertex!r} is not a point of {words.game}")
    return words.moves[vertex]
