"""Plain counts of what happened in a tournament."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from pencilzero.arena.matches import seatings
from pencilzero.arena.records import Key, LoggedGame, grouped, pairing_of, sets_of, shares

PAIR_RESULTS = "2-0", "1.5-0.5", "split", "0.5-1.5", "0-2"


@dataclass
class PairingTally:
    agents: list[str]
    wins: list[int]
    games: int
    draws: int
    sets: int
    """Openings that were played from every seating."""
    split: int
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
    by_pairing = grouped((pairing_of(games[0]), games) for games in sets_of(records))
    tallies = [_tally(sorted(agents, key=order.index), sets) for agents, sets in by_pairing.items()]
    return sorted(tallies, key=lambda tally: list(map(order.index, tally.agents)))


def winner(record: LoggedGame) -> int | None:
    """Return the seat that alone has the best return, or that solved its puzzle."""
    returns = record["returns"]
    best = max(returns) if len(returns) > 1 else 1
    return returns.index(best) if returns.count(best) == 1 else None


def is_draw(record: LoggedGame) -> bool:
    """Return whether a game of several seats gave them all the same return."""
    return len(record["seats"]) > 1 and len(set(record["returns"])) == 1


def mean_scores(records: Sequence[LoggedGame]) -> dict[str, float]:
    """Return each agent's mean of the game's own points, if it counts any."""
    return means(each for r in records for each in zip(r["seats"], r.get("scores", ())))


def mean_margins(records: Sequence[LoggedGame]) -> dict[str, float]:
    """Return each agent's mean lead in the game's own points, over the best of the other seats."""
    return means(each for r in records for each in zip(r["seats"], margins(r)))


def margins(record: LoggedGame) -> list[float]:
    """Return each seat's lead in points, or nothing for a game of one seat or without scores."""
    scores = record.get("scores", [])
    if len(scores) < 2:
        return []
    return [own - max(scores[:seat] + scores[seat + 1 :]) for seat, own in enumerate(scores)]


def scores_by_seat(records: Sequence[LoggedGame]) -> dict[str, list[float | None]]:
    seats = range(len(records[0]["seats"]))
    scores = means(((r["seats"][seat], seat), shares(r)[seat]) for r in records for seat in seats)
    return {agent: [scores.get((agent, seat)) for seat in seats] for agent, _ in scores}


def points_taken(records: Sequence[LoggedGame]) -> dict[tuple[str, str], float]:
    """For each two agents that met, the points that the first took there, seat for seat."""
    taken: dict[tuple[str, str], float] = defaultdict(float)
    for record in records:
        seated = zip(record["seats"], shares(record))
        for (agent, share), (other, _) in itertools.permutations(seated, 2):
            taken[agent, other] += share
    return dict(taken)


def seconds_per_move(records: Sequence[LoggedGame]) -> dict[str, float]:
    """For each timed agent, the mean over its games."""
    times = (each for r in records for each in zip(r["seats"], r.get("seconds_per_move", ())))
    return means((agent, seconds) for agent, seconds in times if seconds is not None)


def forfeits(records: Sequence[LoggedGame]) -> dict[str, Counter[str]]:
    """For each agent that forfeited, how often for each reason."""
    reasons = grouped(
        (r["seats"][f["seat"]], f["reason"]) for r in records if (f := r.get("forfeit"))
    )
    return {agent: Counter(own) for agent, own in reasons.items()}


def means(pairs: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    return {key: fmean(values) for key, values in sorted(grouped(pairs).items())}


def _tally(agents: list[str], sets: Sequence[Sequence[LoggedGame]]) -> PairingTally:
    games = [game for games in sets for game in games]
    seats = len(games[0]["seats"])
    whole = [games for games in sets if len(games) == len(seatings(len(agents), seats))]
    wins = Counter(game["seats"][seat] for game in games if (seat := winner(game)) is not None)
    tally = PairingTally(
        agents,
        wins=[wins[agent] for agent in agents],
        games=len(games),
        draws=sum(map(is_draw, games)),
        sets=len(whole),
        split=sum(len({tuple(game["returns"]) for game in games}) == 1 for games in whole),
    )
    if seats == len(agents) == 2:
        dropped = Counter(sum(_halves_dropped(g, agents[0]) for g in pair) for pair in whole)
        tally.pairs = {result: dropped[halves] for halves, result in enumerate(PAIR_RESULTS)}
    return tally


def _halves_dropped(record: LoggedGame, agent: str) -> int:
    seat = winner(record)
    return 1 if seat is None else 2 * (record["seats"][seat] != agent)
