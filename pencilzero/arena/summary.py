"""All that there is to say about a tournament, for a terminal, a page or a program."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from pencilzero.arena import standings, tallies
from pencilzero.arena.entrants import Listing
from pencilzero.arena.manifest import Manifest
from pencilzero.arena.ratings import rank, rank_without_failures
from pencilzero.arena.records import LoggedGame, distinct, failed_agent, sets_of
from pencilzero.reports.wording import Rows, count

SUMMARY_FORMAT = 1
_NEARLY_ALL = 0.9
_ENOUGH_SETS = 5
_MOST_PAIRINGS_WITH_LOS = 120
"""Each likelihood refits the whole tournament, so one for every pairing takes quadratic time."""


class Summary:
    """It needs only the games. A manifest adds the game's options and each network's training."""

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
        self.without_failures = (
            rank_without_failures(self.records, self.ranking.anchor)
            if self.failures
            else {rating.agent: rating for rating in self.ranking.ratings}
        )
        self.pairings = tallies.tally_pairings(records, self.names) if self.seats > 1 else []
        self.has_pairing_likelihoods = (
            self.seats == 2 and len(self.pairings) <= _MOST_PAIRINGS_WITH_LOS
        )
        self.trained = [agent for agent in manifest.agents if agent.training] if manifest else []
        self.test = test
        self.notes = [*self._warnings(), *notes]

    def headline(self) -> str:
        games = f"{count(len(self.records), 'game')}, {self.distinct:,} of them distinct"
        if self.seats > 1:
            return games
        instances = {tuple(r["instance"]) for r in self.records if "instance" in r}
        where = count(len(instances), "fresh instance") if instances else "the game's own instance"
        return f"{games}, on {where}"

    def seat_line(self) -> str | None:
        if self.ranking.first_seat is None:
            return None
        total = len(self.records)
        wins = ", ".join(
            f"seat {seat} won {n / total:.0%}" for seat, n in enumerate(self._seat_wins())
        )
        worth, low, high = map(standings.elo, self.ranking.first_seat)
        return (
            f"{wins.capitalize()}, and {self._draws() / total:.0%} were drawn. "
            f"Moving first is worth {worth} Elo ({low} to {high})."
        )

    def ranking_rows(self) -> Rows:
        """Where an agent failed, each rating has beside it the one from the other games."""
        rows = standings.ranking_rows(self.ranking)
        if self.failures:
            rows[0] += ["Failures", "Without failures"]
            for row, name in zip(rows[1:], self.names):
                sound = self.without_failures.get(name)
                words = (
                    "{} ({})".format(*standings.rated(sound, self.ranking.anchor))
                    if sound
                    else "unrated"
                )
                row += [f"{self.failures[name]:,}", words]
        return rows

    def pairing_rows(self) -> Rows:
        rows = self._pairing_rows()
        if self.failures:
            sound = [record for record in self.records if failed_agent(record) is None]
            results = {tuple(t.agents): t.result for t in tallies.tally_pairings(sound, self.names)}
            rows[0].append("Without failures")
            for row, tally in zip(rows[1:], self.pairings):
                row.append(results.get(tuple(tally.agents), "no games"))
        return rows

    def _pairing_rows(self) -> Rows:
        if self.seats > 2:
            return [["Agents", "Games", "Wins", "Draws", "Openings", "Split"]] + [
                [
                    ", ".join(tally.agents),
                    str(tally.games),
                    tally.result,
                    *map(str, (tally.draws, tally.sets, tally.split)),
                ]
                for tally in self.pairings
            ]
        rows = [["Agent", "Opponent", "W-D-L", "Pairs 2-0", *tallies.PAIR_RESULTS[1:]]]
        matches = [tally for tally in self.pairings if tally.pairs]
        rows += [[*t.agents, t.result, *map(str, t.pairs.values())] for t in matches]
        if self.has_pairing_likelihoods:
            rows[0].append("LOS")
            for row, tally in zip(rows[1:], matches):
                row.append(standings.superiority(self.ranking, *tally.agents))
        return rows

    def seat_rows(self) -> Rows:
        """Each agent's score from each seat, and its time a move if any agent is timed."""
        scores, times = tallies.scores_by_seat(self.records), tallies.seconds_per_move(self.records)
        seats = (
            [f"Seat {seat}" for seat in range(self.seats)] if self.seats > 1 else ["Mean return"]
        )
        returns = defaultdict(list)
        for record in self.records:
            returns[record["seats"][0]].append(record["returns"][0])
        rows = [["Agent", *seats, *(["Time a move"] if times else [])]]
        for name in self.names:
            row = [name, *("" if score is None else f"{score:.1%}" for score in scores[name])]
            if self.seats == 1:
                row[1] = f"{fmean(returns[name]):+.2f}"
            if times:
                row.append(f"{times[name] * 1000:.1f} ms" if name in times else "")
            rows.append(row)
        return rows

    def curves(self) -> dict[str, list[Listing]]:
        """The runs that entered several checkpoints, each with those, oldest first."""
        runs: dict[str, list[Listing]] = {}
        for agent in self.trained:
            if agent.name in self.names:
                runs.setdefault(agent.entry, []).append(agent)
        return {entry: agents for entry, agents in runs.items() if len(agents) > 1}

    def ratings_json(self) -> list[dict[str, Any]]:
        training = {
            agent.name: agent.training._asdict() for agent in self.trained if agent.training
        }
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
            "wins_by_seat": self._seat_wins(),
            "draws": self._draws(),
            "scores_by_seat": tallies.scores_by_seat(self.records) if self.seats > 1 else {},
            "pairings": [asdict(tally) for tally in self.pairings],
            "seconds_per_move": tallies.seconds_per_move(self.records),
            "forfeits": {name: dict(why) for name, why in tallies.forfeits(self.records).items()},
            "sprt": self.test,
            "notes": self.notes,
        }

    def _seat_wins(self) -> list[int]:
        winners = list(map(tallies.winner, self.records))
        return [winners.count(seat) for seat in range(self.seats)]

    def _draws(self) -> int:
        return sum(not any(record["returns"]) for record in self.records) if self.seats > 1 else 0

    def _warnings(self) -> Iterator[str]:
        if note := standings.bound_note(self.ranking):
            yield note
        if self.distinct < len(self.records) / 2:
            yield (
                f"Only {self.distinct:,} of the {len(self.records):,} games differ, and a "
                "repeated game counts once. More varied starts would tell more."
            )
        even = [
            t for t in self.pairings if t.sets >= _ENOUGH_SETS and t.split >= _NEARLY_ALL * t.sets
        ]
        if drawn := [tally for tally in even if tally.draws > tally.games / 2]:
            yield (
                f"Most games were drawn ({_named(drawn)}), so they do not tell these agents "
                "apart. Try a larger board, or sharper openings with more opening_moves."
            )
        if decided := [tally for tally in even if tally.draws <= tally.games / 2]:
            yield (
                f"Nearly all openings were split ({_named(decided)}): here the openings decide the "
                "game, not the agents. Try fewer opening_moves, or balanced openings of your own."
            )
        for agent, reasons in tallies.forfeits(self.records).items():
            reason, _ = reasons.most_common(1)[0]
            yield f"{agent} forfeited {count(reasons.total(), 'game')}, most often for: {reason}"


def _named(pairings: Sequence[tallies.PairingTally]) -> str:
    """Name the agents of the first three pairings, and count the other pairings."""
    who = "; ".join(" and ".join(tally.agents) for tally in pairings[:3])
    return f"{who} and {count(len(pairings) - 3, 'more pairing')}" if len(pairings) > 3 else who
