"""What the dice gave each seat in a game, as apart from what its moves gave away.

A roll's luck is the judge's chance after it, less the mean of those after all its outcomes. So luck
is zero on average, however well or badly the seats play.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pencilzero.envs.core.layout import CHANCE
from pencilzero.play.scales import Scale
from pencilzero.records.record import Record

Outlook = Mapping[str, Any]
_NOTABLE = 0.05
"""Less luck than this, in chance, is not worth a sentence."""


def luck_of(before: Outlook, after: Outlook) -> list[float]:
    """Return what a roll added to each seat's chance, given the outlooks on both sides of it."""
    return [now - then for then, now in zip(before["chances"], after["chances"], strict=True)]


def total_luck(record: Record, outlooks: Sequence[Outlook]) -> list[float]:
    """Return each seat's luck in the whole game. There is an outlook for each of its states."""
    rolls = _luck_by_ply(record, outlooks).values()
    return [sum(luck[seat] for luck in rolls) for seat in range(record.game.seats)]


def explain_luck(record: Record, outlooks: Sequence[Outlook]) -> Iterator[str]:
    """Yield sentences on whom the dice favoured, and on the roll that mattered most."""
    if not (rolls := _luck_by_ply(record, outlooks)):
        return
    scale, totals = Scale.of(record.game), total_luck(record, outlooks)
    seats = range(len(totals))
    # With two seats, one's luck is the other's loss.
    named = [max(seats, key=totals.__getitem__)] if len(totals) == 2 else seats
    for seat in (notable := [seat for seat in named if abs(totals[seat]) >= _NOTABLE]):
        verb = "gave" if totals[seat] > 0 else "cost"
        yield f"In all, the dice {verb} {record.seat_name(seat)} {scale.amount(totals[seat])}."
    if not notable:
        yield "In all, the luck of the dice was about even."
    ply = max(rolls, key=lambda ply: max(map(abs, rolls[ply])))
    seat = max(seats, key=lambda seat: (round(abs(rolls[ply][seat]), 6), rolls[ply][seat]))
    if abs(rolls[ply][seat]) >= _NOTABLE:
        before, after = (scale.text(outlooks[ply + n]["chances"][seat]) for n in (0, 1))
        yield (
            f"The roll that mattered most was move {ply + 1} ({record.moves[ply]}), which took "
            f"{record.seat_name(seat)}'s {scale.name} from {before} to {after}."
        )


def _luck_by_ply(record: Record, outlooks: Sequence[Outlook]) -> dict[int, list[float]]:
    plies = (ply for ply, state in enumerate(record.states[:-1]) if state.to_move == CHANCE)
    return {ply: luck_of(outlooks[ply], outlooks[ply + 1]) for ply in plies}
