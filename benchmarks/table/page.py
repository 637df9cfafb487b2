"""docs/strength.md, from the measured figures."""

from collections.abc import Iterable, Sequence
from textwrap import fill

from scipy.stats import binomtest
from table.measures import (
    FEW_SIMULATIONS,
    GAMES,
    GRADED_SIMULATIONS,
    INSTANCES,
    SECONDS_A_PUZZLE,
    TIME_A_MOVE,
    Figures,
)
from table.remarks import REMARKS

_EASY_SEAT = 0.95

INTRODUCTION = """\
# Strength

How strong each of the [zoo's](training.md#starting-from-trained-weights) agents is. Each trained
on two cores of [one of these processors](#processors), with `model=residual grow=false`. Brackets
hold 95% intervals.

    python benchmarks/every_game.py FOLDER [GAME ...]

That command trains and measures the games that are not here yet, and writes this page."""
MATCHES = f"""\
Each match is {GAMES} games over paired openings: against `minimax:{TIME_A_MOVE}` at equal time a
move, and against the untrained network at {FEW_SIMULATIONS} simulations. The bar is 70% and 75%.
Where an easy seat caps the score, as {_EASY_SEAT:.0%} from that seat shows, it is three pairs won
for each pair lost, and significantly more than even. With three seats the agent plays alone
against two, as often from each seat, and must win half.
A game that is graded against perfect play has its bar there."""
GRADES = f"""\
The share of moves that lose value, as [`grade`](solvers.md) finds it, with the untrained network's
after the slash. The bar is 1% at {GRADED_SIMULATIONS} simulations, and 5% for the network alone."""
PUZZLES = f"""\
The share solved, of {INSTANCES} unseen instances of difficulty 1; Pie need only solve its own.
Against the clock, the agent begins again after each failure with four times the simulations.
The bar is 90% within {SECONDS_A_PUZZLE:g} s, and at {FEW_SIMULATIONS} simulations at most half the
untrained network's failures."""


def page(results: dict[str, Figures], missing: Sequence[str]) -> str:
    parts = [INTRODUCTION]
    if missing:
        parts.append(
            fill(f"The zoo has no agent, and there are no figures, for {', '.join(missing)}.", 100)
        )
    sections = (
        ("Against other agents", MATCHES, "matches", _match_row),
        ("Against perfect play", GRADES, "grades", _grade_row),
        ("Puzzles", PUZZLES, "solve_rates", _puzzle_row),
    )
    for title, method, key, row_of in sections:
        rows = [
            {"Game": f"`{name}`", "Minutes": f"{figures['minutes']:g}"} | row_of(figures)
            for name, figures in sorted(results.items())
            if key in figures
        ]
        parts += [f"## {title}", fill(method, 100), _table(rows)] if rows else []
    remarks = [
        fill(f"- `{name}`: {remark}", 100, subsequent_indent="  ")
        for name, remark in sorted(REMARKS.items())
        if name in results
    ]
    parts += ["## Remarks", "\n".join(remarks)] if remarks else []
    return "\n\n".join([*parts, "## Processors", _processors(results)]) + "\n"


def _processors(results: dict[str, Figures]) -> str:
    trained: dict[str, list[str]] = {}
    for name, figures in sorted(results.items()):
        trained.setdefault(figures["processor"], []).append(f"`{name}`")
    return _table([{"On": on, "Trained": ", ".join(names)} for on, names in trained.items()])


def _match_row(figures: Figures) -> dict[str, str]:
    minimax, untrained = figures["matches"]["minimax"], figures["matches"]["untrained"]
    if len(minimax["by_seat"]) == 2:
        bars = (minimax, 0.70), (untrained, 0.75)
        capped = [match for match, bar in bars if match["score"][0] < bar]
        verdict = _verdict(map(_wins_the_pairs, capped), "met by pairs" if capped else "met")
        pairs = "; ".join(f"{match['won']} to {match['lost']}" for match, _ in bars)
    else:
        verdict, pairs = _verdict([minimax["score"][0] >= 0.5]), ""
    return {
        "Against minimax": _percent(minimax["score"]),
        "By seat": ", ".join(f"{score:.0%}" for score in minimax["by_seat"]),
        "Against untrained": _percent(untrained["score"]),
        "Pairs won to lost, in each": pairs,
        "Bar": "" if "grades" in figures else verdict,
    }


def _grade_row(figures: Figures) -> dict[str, str]:
    trained, untrained = figures["grades"]["trained"], figures["grades"]["untrained"]
    return {
        "Positions": f"{figures['grades']['positions']:,}",
        "With search": f"{_percent(trained['search'], 1)} / {untrained['search'][0]:.1%}",
        "Network alone": f"{_percent(trained['alone'], 1)} / {untrained['alone'][0]:.1%}",
        "Bar": _verdict([trained["search"][0] <= 0.01, trained["alone"][0] <= 0.05]),
    }


def _puzzle_row(figures: Figures) -> dict[str, str]:
    rates = figures["solve_rates"]
    failures = {side: 1 - rates[side][0] for side in ("trained", "untrained")}
    has_learned = rates["instances"] == 1 or failures["trained"] <= failures["untrained"] / 2
    seconds = rates["deck_seconds"]

    def solved(key: str) -> str:
        if rates["instances"] == 1:
            return "solved" if rates[key][0] else "not solved"
        return _percent(rates[key])

    return {
        "Against the clock": solved("in_time"),
        f"At {FEW_SIMULATIONS} simulations": solved("trained"),
        "Untrained": solved("untrained"),
        "The deck's own": "not solved" if seconds is None else f"{1000 * seconds:,.0f} ms",
        "Bar": _verdict([rates["in_time"][0] >= 0.9, has_learned]),
    }


def _wins_the_pairs(match: Figures) -> bool:
    """Pairs stand in for the score only where an easy seat caps it."""
    won, lost = match["won"], match["lost"]
    is_capped = max(match["by_seat"]) >= _EASY_SEAT
    return is_capped and won >= max(3 * lost, 1) and binomtest(won, won + lost).pvalue < 0.05


def _verdict(conditions: Iterable[bool], if_met: str = "met") -> str:
    return if_met if all(conditions) else "**missed**"


def _percent(estimate: Sequence[float], digits: int = 0) -> str:
    value, low, high = (f"{100 * number:.{digits}f}" for number in estimate)
    return f"{value}% ({low} to {high})"


def _table(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    head, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])
