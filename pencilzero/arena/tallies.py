"""Plain counts of what happened in a tournament."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from pencilzero.arena.matches import seatings
from pencilzero.arena.records import LoggedGame, failed_agent, pairing_of, points, sets_of, shares

PAIR_RESULTS = "2-0", "1.5-0.5", "split", "0.5-1.5", "0-2"


@dataclass
class PairingTally:
    agents: list[str]
    wins: list[int]
    games: int = 0
    draws: int = 0
    sets: int = 0
    """Openings that were played from every seating."""
    split: int = 0
    """Sets in which every seat had the same result, whoever sat in it."""
    pairs: dict[str, int] = field(default_factory=dict)
    """With two seats, the sets by the first agent's result."""

    @property
    def result(self) -> str:
        """Wins, draws and losses with two seats, and otherwise each agent's wins."""
        counts = [self.wins[0], self.draws, self.wins[1]] if self.pairs else self.wins
        return "-".join(map(str, counts))


def tally_pairings(records: Sequence[LoggedGame], order: Sequence[str]) -> list[PairingTally]:
    """Each pairing's games, with its agents and the pairings themselves in the given order."""
    tallies = []
    for pairing, sets in itertools.groupby(sets_of(records), lambda games: pairing_of(games[0])):
        tallies.append(_tally(sorted(pairing, key=order.index), list(sets)))
    return sorted(tallies, key=lambda tally: list(map(order.index, tally.agents)))


def winner(record: LoggedGame) -> int | None:
    """The seat that won, or that solved its puzzle."""
    return record["returns"].index(1) if 1 in record["returns"] else None


def scores_by_seat(records: Sequence[LoggedGame]) -> dict[str, list[float | None]]:
    seats = len(records[0]["seats"])
    earned: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in range(seats)])
    for record in records:
        for seat, (agent, share) in enumerate(zip(record["seats"], shares(record))):
            earned[agent][seat].append(share)
    return {
        agent: [fmean(own) if own else None for own in earned[agent]] for agent in sorted(earned)
    }


def crosstable(records: Sequence[LoggedGame]) -> dict[tuple[str, str], float]:
    """Of the points that two agents took where they met, the first one's part, seat for seat."""
    taken: dict[tuple[str, str], float] = defaultdict(float)
    for record in records:
        seated = zip(record["seats"], shares(record))
        for (agent, share), (other, _) in itertools.permutations(seated, 2):
            if agent != other:
                taken[agent, other] += share
    totals = {(agent, other): own + taken[other, agent] for (agent, other), own in taken.items()}
    return {pair: taken[pair] / total for pair, total in totals.items() if total}


def seconds_per_move(records: Sequence[LoggedGame]) -> dict[str, float]:
    """For each timed agent, the mean over its games."""
    times = defaultdict(list)
    for record in records:
        for agent, seconds in zip(record["seats"], record.get("seconds_per_move", ())):
            if seconds is not None:
                times[agent].append(seconds)
    return {agent: fmean(times[agent]) for agent in sorted(times)}


def forfeits(records: Sequence[LoggedGame]) -> dict[str, Counter[str]]:
    """For each agent that forfeited, how often for each reason."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        if forfeit := record.get("forfeit"):
            reasons[record["seats"][forfeit["seat"]]][forfeit["reason"]] += 1
    return dict(reasons)


def failures(records: Sequence[LoggedGame]) -> Counter[str]:
    """For each agent, the games that it forfeited other than by resigning."""
    return Counter(agent for agent in map(failed_agent, records) if agent is not None)


def _tally(agents: list[str], sets: Sequence[Sequence[LoggedGame]]) -> PairingTally:
    games = [game for games in sets for game in games]
    seats = len(games[0]["seats"])
    whole = [games for games in sets if len(games) == len(seatings(len(agents), seats))]
    wins = Counter(game["seats"][seat] for game in games if (seat := winner(game)) is not None)
    tally = PairingTally(
        agents,
        wins=[wins[agent] for agent in agents],
        games=len(games),
        draws=sum(not any(game["returns"]) for game in games),
        sets=len(whole),
        split=sum(len({tuple(game["returns"]) for game in games}) == 1 for games in whole),
    )
    if seats == len(agents) == 2:
        dropped = Counter(round(4 - 2 * sum(points(g, agents[0]) for g in pair)) for pair in whole)
        tally.pairs = {result: dropped[halves] for halves, result in enumerate(PAIR_RESULTS)}
    return tally
