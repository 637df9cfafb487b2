"""What `pencilzero balance` found, in tables and in words."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero.arena.balance import Finding, Solution
from pencilzero.arena.records import FEWEST_FOR_A_VERDICT
from pencilzero.envs.core.game import Game
from pencilzero.reports import intervals
from pencilzero.reports.intervals import Estimate
from pencilzero.reports.terminal import table_text
from pencilzero.reports.wording import Rows, percent_range

BALANCE_FORMAT = 2
"""Version 2 has each seat's `points`, and the `margin`."""


class Variant(NamedTuple):
    """A game with one choice of options, and a finding for each agent."""

    game: Game
    label: str
    """The options that tell it from the other variants."""
    solution: Solution | None
    findings: Sequence[Finding]


def balance_text(variants: Sequence[Variant]) -> str:
    parts = [part for variant in variants for part in _parts(variant)]
    if len(variants) > 1:
        title = f"Seat 0's score, and its change from {variants[0].label}"
        parts += [title, table_text(_comparison_rows(variants), names=2)]
    key = "In brackets: 95% intervals. A score counts draws as shared."
    if any(variant.game.is_graded for variant in variants):
        key += " With graded returns, it is split by the margin."
    return "\n\n".join([*parts, key])


def balance_json(variants: Sequence[Variant]) -> dict[str, Any]:
    results = [
        {"game": variant.game.identity(), **_named(asdict(finding)), "leaders": finding.leaders}
        | {"perfect_play": asdict(variant.solution) if variant.solution else None}
        for variant in variants
        for finding in variant.findings
    ]
    return {"format_version": BALANCE_FORMAT, "results": results}


def is_balance_json(file: Path) -> bool:
    stored = json.loads(file.read_bytes())
    keys = {"game", "agent", "distinct_games", "scores", "first_moves", "leaders"}
    return "format_version" in stored and stored["results"][0].keys() >= keys


def _parts(variant: Variant) -> Iterator[str]:
    yield repr(variant.game)
    if variant.findings[0].first_moves:
        yield "The score after each first move (= marks those that symmetry makes the same)"
        yield table_text(_first_move_rows(variant.findings))
    yield table_text(_seat_rows(variant.findings))
    if counted := [found for found in variant.findings if found.margin]:
        yield table_text(_point_rows(counted))
    yield "\n".join(map(_verdict, variant.findings))
    if variant.solution:
        yield _exact_verdict(variant.solution, variant.game)


def _exact_verdict(solution: Solution, game: Game) -> str:
    returns, moves, mover = solution.returns, solution.best_moves, game.initial().to_move
    verdict = f"Proved by {solution.source}: with perfect play, {_exact_result(returns, game)}."
    if moves and (game.has_chance or game.is_graded):
        return f"{verdict} The best first moves: {', '.join(moves)}."
    if not moves or returns[mover] < 0:
        return verdict
    return f"{verdict} First moves that {'win' if returns[mover] else 'draw'}: {', '.join(moves)}."


def _exact_result(returns: Sequence[float], game: Game) -> str:
    best, full = max(returns), game.rules.full_margin()
    if game.has_chance and not game.is_graded:
        return f"seat 0 scores {(returns[0] + 1) / 2:.1%}"
    if game.has_chance and full:
        return f"seat 0 expects a margin of {returns[0] * full:+.2f}"
    if game.is_graded and not full:
        return f"the seats expect {' and '.join(f'{value:+.3f}' for value in returns)}"
    if not any(returns):
        return "the game is drawn"
    return f"seat {returns.index(best)} wins" + (f" by {round(best * full)}" if full else "")


def _point_rows(findings: Sequence[Finding]) -> Rows:
    seats = [f"Seat {seat}'s points" for seat in range(len(findings[0].points))]
    rows = [["Agent", *seats, "Seat 0's margin"]]
    for found in findings:
        points = ("{:.1f} ({:.1f} to {:.1f})".format(*own) for own in found.points)
        rows.append(
            [found.agent, *points, "{:+.1f} ({:+.1f} to {:+.1f})".format(*found.margin or ())]
        )
    return rows


def _seat_rows(findings: Sequence[Finding]) -> Rows:
    wins = [f"Seat {seat} wins" for seat in range(len(findings[0].wins))]
    rows = [["Agent", "Games", "Distinct", *wins, "Draws", "Moves a game"]]
    for found in findings:
        shares = map(percent_range, [*found.wins, found.draws])
        length = "{:.1f} ({:.1f}-{:.1f})".format(*found.length)
        rows.append([found.agent, str(found.games), str(found.distinct_games), *shares, length])
    return rows


def _first_move_rows(findings: Sequence[Finding]) -> Rows:
    """The best first, by all the agents' games together."""
    by_move = zip(*(found.first_moves for found in findings))
    rows = [["Move", *(found.agent for found in findings)]]
    for moves in sorted(by_move, key=lambda moves: -sum(move.score.value for move in moves)):
        names = moves[0].moves
        title = " = ".join(names if len(names) <= 4 else [*names[:3], "..."])
        rows.append([title, *(percent_range(move.score) for move in moves)])
    return rows


def _verdict(found: Finding) -> str:
    differing = f"only {found.distinct_games} of the games differ"
    if found.distinct_games < FEWEST_FOR_A_VERDICT:
        return f"With {found.agent}, {differing}: too few to tell which seat leads."
    leads = [f"seat {s} leads, scoring {percent_range(found.scores[s])}" for s in found.leaders]
    even = f"no seat is shown to lead; seat 0 scores {percent_range(found.scores[0])}"
    doubt = f", but {differing}" if found.distinct_games < found.games / 2 else ""
    return f"With {found.agent}, {'; '.join(leads) or even}{doubt}."


def _comparison_rows(variants: Sequence[Variant]) -> Rows:
    rows = [["Agent", "Options", "Score", "Change in points"]]
    for findings in zip(*(variant.findings for variant in variants)):
        for variant, found in zip(variants, findings):
            change = intervals.difference(found.scores[0], findings[0].scores[0])
            words = "{:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * value for value in change))
            score = percent_range(found.scores[0])
            rows.append([found.agent, variant.label, score, "" if found is findings[0] else words])
    return rows


def _named(value: Any) -> Any:
    """The same data, with each estimate as a dictionary and not as a list."""
    if isinstance(value, Estimate):
        return value._asdict()
    if isinstance(value, dict):
        return {key: _named(item) for key, item in value.items()}
    return list(map(_named, value)) if isinstance(value, list) else value
