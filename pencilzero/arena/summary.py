"""All that there is to say about a tournament, for a terminal, a page or a program."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from pencilzero.arena import standings, tallies
from pencilzero.arena.entrants import Listing
from pencilzero.arena.manifest import Manifest
from pencilzero.arena.ratings import rank, rank_without_failures
from pencilzero.arena.records import (
    FEWEST_FOR_A_VERDICT,
    LoggedGame,
    distinct,
    failed_agent,
    grouped,
    sets_of,
)
from pencilzero.reports.wording import Rows, count, likelihood

SUMMARY_FORMAT = 1
_NEARLY_ALL = 0.9
_ENOUGH_SETS = 5
_MOST_PAIRINGS_WITH_LOS = 120
"""Each likelihood refits the whole tournament, so one for every pairing takes quadratic time."""


class Summary:
    """The ratings, tallies and warnings of some games, as tables and as JSON.

    It needs only the games. A manifest adds the game's options and each network's training.
    """

    def __init__(
        self,
        records: Sequence[LoggedGame],
        manifest: Manifest | None = None,
        anchor: str | None = None,
        notes: Sequence[str] = (),
        test: dict[str, Any] | None = None,
    ) -> None:
        self.records = [record for games in sets_of(records) for record in games]
        self.ranking = rank(self.records, anchor)
        self.names = [rating.agent for rating in self.ranking.ratings]
        self.title = manifest.title if manifest else records[0]["game"]
        self.seats = len(records[0]["seats"])
        self.distinct = len(distinct(records))
        self.failures = self.ranking.failures
        self.without_failures = dict(zip(self.names, self.ranking.ratings))
        if self.failures:
            self.without_failures = rank_without_failures(self.records, self.ranking.anchor)
        winners = list(map(tallies.winner, records))
        self.seat_wins = [winners.count(seat) for seat in range(self.seats)]
        self.draws = sum(map(tallies.is_draw, records))
        self.is_graded = any(record.get("graded") for record in records)
        self.has_dice = "dice" in records[0]
        self.name_columns = 2 if self.seats == 2 else 1
        self.pairings = tallies.tally_pairings(records, self.names) if self.seats > 1 else []
        self.has_los = self.seats == 2 and len(self.pairings) <= _MOST_PAIRINGS_WITH_LOS
        self._listings = manifest.agents if manifest else []
        self.test = test
        self.notes = [*self._warnings(), *notes]

    def headline(self) -> str:
        games = f"{count(len(self.records), 'game')}, {self.distinct:,} of them distinct"
        if self.seats > 1:
            return games
        instances = {tuple(r["instance"]) for r in self.records if "instance" in r}
        where = count(len(instances), "fresh instance") if instances else "the game's own instance"
        return f"{games}, {'with fresh dice' if self.has_dice else f'on {where}'}"

    def seat_line(self) -> str:
        if self.ranking.first_seat is None:
            return ""
        total = len(self.records)
        wins = ", ".join(f"seat {s} won {n / total:.0%}" for s, n in enumerate(self.seat_wins))
        worth, low, high = map(standings.elo, self.ranking.first_seat)
        return (
            f"{wins.capitalize()}, and {self.draws / total:.0%} were drawn. "
            f"Moving first is worth {worth} Elo ({low} to {high})."
        )

    def ranking_rows(self) -> Rows:
        """Tabulate the ratings, and beside them those without the games in which one failed."""
        ratings, anchor = self.ranking.ratings, self.ranking.anchor
        rows = [["Agent", self.ranking.measure, "95% interval"]]
        rows += [[rating.agent, *standings.rated(rating, anchor)] for rating in ratings]
        _add_column(rows, "Games" if anchor else "Puzzles", (f"{r.games:,}" for r in ratings))
        if self.distinct < len(self.records):
            _add_column(rows, "Distinct", (f"{r.distinct_games:,}" for r in ratings))
        if anchor:
            _add_column(rows, "Score", (f"{r.score:.1%}" for r in ratings))
        leads = map(self._superiority, itertools.pairwise(self.names))
        _add_column(rows, "Above next", [*leads, ""])
        if self.failures:
            _add_column(rows, "Failures", (f"{self.failures[name]:,}" for name in self.names))
            sound = {n: standings.rated(r, anchor) for n, r in self.without_failures.items()}
            cells = ("{} ({})".format(*sound[n]) if n in sound else "unrated" for n in self.names)
            _add_column(rows, "Without failures", cells)
        return rows

    def pairing_rows(self) -> Rows:
        if self.seats > 2:
            shown, rows = self.pairings, [["Agents", "Games", "Wins", "Draws", "Openings", "Split"]]
            for t in shown:
                figures = t.games, t.result, t.draws, t.sets, t.split
                rows.append([", ".join(t.agents), *map(str, figures)])
        else:
            shown = [tally for tally in self.pairings if tally.pairs]
            rows = [["Agent", "Opponent", "W-D-L", "Pairs 2-0", *tallies.PAIR_RESULTS[1:]]]
            rows += [[*t.agents, t.result, *map(str, t.pairs.values())] for t in shown]
        if self.has_los:
            _add_column(rows, "LOS", (self._superiority(tally.agents) for tally in shown))
        if self.failures:
            sound = [record for record in self.records if failed_agent(record) is None]
            results = {tuple(t.agents): t.result for t in tallies.tally_pairings(sound, self.names)}
            cells = (results.get(tuple(tally.agents), "no games") for tally in shown)
            _add_column(rows, "Without failures", cells)
        return rows

    def seat_rows(self) -> Rows:
        """Each agent's score from each seat, its margin in the game's points, and its time."""
        scores, times = tallies.scores_by_seat(self.records), tallies.seconds_per_move(self.records)
        if self.seats == 1:
            means = tallies.means((r["seats"][0], r["returns"][0]) for r in self.records)
            rows = [["Agent", "Mean return"], *([n, f"{means[n]:+.2f}"] for n in self.names)]
        else:
            rows = [["Agent", *(f"Seat {seat}" for seat in range(self.seats))]]
            rows += [[n, *("" if s is None else f"{s:.1%}" for s in scores[n])] for n in self.names]
        own = tallies.mean_margins if self.seats > 1 else tallies.mean_scores
        if points := own(self.records):
            heading, style = ("Mean margin", "+.2f") if self.seats > 1 else ("Mean points", ".2f")
            cells = (format(points[name], style) if name in points else "" for name in self.names)
            _add_column(rows, heading, cells)
        if times:
            cells = (f"{times[name] * 1000:.1f} ms" if name in times else "" for name in self.names)
            _add_column(rows, "Time a move", cells)
        return rows

    def curves(self) -> dict[str, list[Listing]]:
        """The runs that entered several checkpoints, each with those, oldest first."""
        runs = grouped(
            (agent.name.removesuffix(f" step {agent.training.steps}"), agent)
            for agent in self._listings
            if agent.training and agent.name in self.names
        )
        return {run: agents for run, agents in runs.items() if len(agents) > 1}

    def ratings_json(self) -> list[dict[str, Any]]:
        training = {a.name: a.training._asdict() for a in self._listings if a.training}
        below = dict(zip(self.names, self.names[1:]))
        return [
            asdict(rating)
            | {"above_next": self.ranking.superiority(name, below[name]) if name in below else None}
            | {"failures": self.failures[name]}
            | {
                f"{key}_without_failures": getattr(self.without_failures.get(name), key, None)
                for key in ("elo", "low", "high", "score")
            }
            | {f"training_{key}": value for key, value in training.get(name, {}).items()}
            for name, rating in zip(self.names, self.ranking.ratings)
        ]

    def as_json(self) -> dict[str, Any]:
        first_seat = self.ranking.first_seat
        return {
            "format_version": SUMMARY_FORMAT,
            "game": self.title,
            "games": len(self.records),
            "distinct_games": self.distinct,
            "anchor": self.ranking.anchor,
            "first_seat_elo": first_seat._asdict() if first_seat else None,
            "wins_by_seat": self.seat_wins,
            "draws": self.draws,
            "scores_by_seat": tallies.scores_by_seat(self.records) if self.seats > 1 else {},
            "mean_points": tallies.mean_scores(self.records),
            "mean_margins": tallies.mean_margins(self.records),
            "pairings": [asdict(tally) for tally in self.pairings],
            "seconds_per_move": tallies.seconds_per_move(self.records),
            "forfeits": {name: dict(why) for name, why in tallies.forfeits(self.records).items()},
            "sprt": self.test,
            "notes": self.notes,
        }

    def _superiority(self, pair: Sequence[str]) -> str:
        is_known = min(self.ranking[name].distinct_games for name in pair) >= FEWEST_FOR_A_VERDICT
        return likelihood(self.ranking.superiority(*pair)) if is_known else "too few"

    def _warnings(self) -> Iterator[str]:
        if note := standings.bound_note(self.ranking):
            yield note
        if self.is_graded and self.seats > 1:
            yield (
                "The returns are graded, so a game's point is split by its margin. Elo and Score "
                "measure that, and are smaller than they would be by wins alone."
            )
        if self.distinct < len(self.records) / 2:
            yield (
                f"Only {self.distinct:,} of the {len(self.records):,} games differ, and a "
                "repeated game counts once. More varied starts would tell more."
            )
        long_enough = [tally for tally in self.pairings if tally.sets >= _ENOUGH_SETS]
        even = [tally for tally in long_enough if tally.split >= _NEARLY_ALL * tally.sets]
        if drawn := [tally for tally in even if tally.draws > tally.games / 2]:
            yield (
                f"Most games were drawn ({_named(drawn)}), so they do not tell these agents "
                "apart. Try a larger board, or sharper openings with more opening_moves."
            )
        decided = [tally for tally in even if tally.draws <= tally.games / 2]
        if decided and self.has_dice:
            yield (
                f"Nearly all openings were split ({_named(decided)}): with the same dice these "
                "agents mostly get the same result, so only many games can tell them apart."
            )
        elif decided:
            yield (
                f"Nearly all openings were split ({_named(decided)}): here the openings decide the "
                "game, not the agents. Try fewer opening_moves, or opening_moves=balanced."
            )
        for agent, reasons in tallies.forfeits(self.records).items():
            reason, _ = reasons.most_common(1)[0]
            yield f"{agent} forfeited {count(reasons.total(), 'game')}, most often for: {reason}"


def _add_column(rows: Rows, heading: str, cells: Iterable[str]) -> None:
    for row, cell in zip(rows, [heading, *cells], strict=True):
        row.append(cell)


def _named(pairings: Sequence[tallies.PairingTally]) -> str:
    """Name the agents of the first three pairings, and count the other pairings."""
    who = "; ".join(" and ".join(tally.agents) for tally in pairings[:3])
    return f"{who} and {count(len(pairings) - 3, 'more pairing')}" if len(pairings) > 3 else who
