"""From another program's list of black and white stones to a record of ours."""

import logging
import re
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.core.game import State
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.notation.dialects import COLOURS, SWAP_WORDS, Translator
from pencilzero.records.record import Context, Record, Result

PASS, RESIGN = "pass", "resign"
_RULES = {"freestyle": "freestyle|^0$", "standard": "standard|exact|^1$"}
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
    result: Result | None = None
    """Its loser is a colour, and not yet a seat."""
    options: Mapping[str, Any] = {}
    """The game's options that the record states, such as a swap rule that nobody used."""


def record_of(name: str, found: StoneGame, context: Context) -> Record:
    steps = [step for step in found.steps if step.vertex not in (PASS, RESIGN)]
    words = Translator(context.make(name, _options(name, found, steps)))
    for step in steps:
        if step.vertex not in words.moves and step.vertex not in SWAP_WORDS:
            raise UserError(f"{step.vertex!r} is not a point of {words.game}")
    count = _stones_to_set_up(steps)
    stones = [f"{COLOURS[step.colour]}: {words.moves[step.vertex]}" for step in steps[:count]]
    to_move = steps[count].colour if steps[count:] else found.to_move
    diagram = "\n".join(["black:", *stones])
    start = words.game.position(diagram, to_move) if stones or to_move else words.game.initial()
    turns = zip_longest(steps[count:], steps[count + 1 :])
    moves = [words.moves.get(step.vertex) or _swap(step, following) for step, following in turns]
    record = Record.of(start, moves)
    quits = (Result(step.colour, RESIGN) for step in found.steps if step.vertex == RESIGN)
    result = found.result if found.result and found.result.cause else next(quits, found.result)
    if "rule" not in found.options and not (result and result.cause):
        record = under_its_own_rule(record, context)
    if result and result.loser is not None and record.seat_name(0).lower() != COLOURS[0]:
        result = result._replace(loser=1 - result.loser)  # The players have traded colours.
    return record.between(found.players).ended(result)


def gomoku_rule(text: str) -> dict[str, str]:
    """Return the option for a rule of Gomoku that is named in words, or by Gomocup's code."""
    word = text.strip().lower()
    if other := re.search("renju|caro|^4$", word):
        name = "Caro" if other[0] == "caro" else "Renju"
        raise UserError(f"it is a game of {name}, and our Gomoku has only {' and '.join(_RULES)}")
    return next(({"rule": rule} for rule, sign in _RULES.items() if re.search(sign, word)), {})


def under_its_own_rule(record: Record, context: Context) -> Record:
    """Replay a game of Gomoku as freestyle if it stops just as a line of six or more is made."""
    if record.game.name != "gomoku" or record.state.is_over:
        return record
    options = record.game.options | {"rule": "freestyle"}
    start = record.states[0]
    try:
        state = registry.make("gomoku", **options).position(start.diagram(), start.to_move)
        is_won = bool(record.moves) and state.play_all(record.moves).is_over
    except UserError:  # Play went on after such a line.
        return record
    if not is_won:
        return record
    game = context.make("gomoku", options)
    log.info("The game ends with a line of six or more, so it is read with rule=freestyle.")
    return Record.of(State(game, start.array), record.moves)


def _options(name: str, found: StoneGame, steps: list[Step]) -> dict[str, Any]:
    rules: Any = registry.rules_of(name)
    options: dict[str, Any] = {"size": found.size, **found.options}
    if rules.gtp.swap and any(step.vertex in SWAP_WORDS for step in steps):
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


def _swap(step: Step, following: Step | None) -> str:
    """Programs disagree on the swap's name, but the colour that moves next shows what it did."""
    keeps_colours = following.colour != step.colour if following else step.vertex != "swap-sides"
    return "swap-pieces" if keeps_colours else "swap"
