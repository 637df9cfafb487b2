"""An analysis as text for the terminal: of a seat's moves, or of the outcomes of a roll."""

from collections.abc import Sequence

from pencilzero.agents.base import Analysis
from pencilzero.agents.expectation import Expectation, Roll, mean_of
from pencilzero.play.scales import Scale, chance
from pencilzero.records.record import Record
from pencilzero.reports.terminal import table_text

_MOVES_OF_A_LINE = 6


def moves_text(record: Record, analysis: Analysis, top: int, agent: str) -> str:
    """Return a table of the `top` moves, with the verdict, the best line and the speed."""
    game, scale = record.game, Scale.of(record.game)
    rows, lines = [["Move", "Visits", "Prior", "Value", scale.name.title()]], ["Then", ""]
    for move in list(analysis.visits)[:top]:
        value, is_proved = analysis.values.get(move), move in analysis.proved
        worth = "" if value is None else scale.text(chance(value, game, is_proved))
        if is_proved:
            worth = "proved" if value in (-1, 0, 1) and not game.is_graded else f"{worth} proved"
        figures = f"{analysis.visits[move]:,}", f"{analysis.priors[move]:.1%}"
        rows.append([move, *figures, "-" if value is None else f"{value:+.3f}", worth])
        lines.append(" ".join(analysis.line_of(move)[1 : 1 + _MOVES_OF_A_LINE]))
    table = table_text(rows).splitlines()
    if any(lines[2:]):
        width = max(map(len, table))
        table = [f"{row:{width}}  {line}".rstrip() for row, line in zip(table, lines)]
    verdict = _verdict(
        record, Expectation(analysis.value, analysis.is_proved, analysis.source), agent
    )
    text = [*table, verdict, f"Best line: {' '.join(analysis.line)}"]
    if analysis.simulations:
        effort = f"{analysis.simulations:,} simulations in {analysis.seconds:.1f} s"
        text.append(f"{effort}, {analysis.speed:,.0f} a second")
    return "\n".join(text)


def rolls_text(record: Record, rolls: Sequence[Roll], agent: str) -> str:
    """Return a table of the outcomes, with their odds and each seat's value after them."""
    rows = [["Outcome", "Odds", *map(record.seat_name, range(record.game.seats)), ""]]
    for move, odds, after in rolls:
        values = (f"{value:+.3f}" for value in after.value)
        rows.append([move, f"{odds:.1%}", *values, "proved" * after.is_proved])
    return f"{table_text(rows)}\n{_verdict(record, mean_of(list(rolls)), agent)}"


def _verdict(record: Record, found: Expectation, agent: str) -> str:
    game, scale = record.game, Scale.of(record.game)
    worths = (scale.text(chance(value, game, found.is_proved)) for value in found.value)
    values = (
        f"{record.seat_name(seat)} {found.value[seat]:+.3f} ({worth})"
        for seat, worth in enumerate(worths)
    )
    certainty = "Proved" if found.is_proved else "Expected"
    return f"{certainty} by {found.source or agent}: {', '.join(values)}"
