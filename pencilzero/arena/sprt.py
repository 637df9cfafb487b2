"""A sequential test of "is A stronger than B?", which stops as soon as it knows.

It is the generalised sequential probability ratio test that chess programmers use. An
observation is A's score in a set of games. Each hypothesis fixes only the mean score, and takes
the likeliest distribution with that mean, so draws and lopsided openings need no model.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pencilzero.arena.ratings import ELO
from pencilzero.arena.records import (
    FEWEST_FOR_A_VERDICT,
    LoggedGame,
    failed_agent,
    identity_of,
    points,
    sets_of,
)
from pencilzero.base.errors import UserError
from pencilzero.reports.wording import count
from pencilzero.settings.schema import setting

MOST_ELO = 1000
_UNSEEN = 1e-3  # the weight of a set won, and of one lost, before any is seen


class Decision(NamedTuple):
    stronger: bool | None
    """True if the test accepts `elo1`, False if it accepts `elo0`, None if it needs more games."""
    sets: int
    log_ratio: float


@dataclass
class Sprt:
    elo0: float = setting(0.0, "a lead that counts as none")
    elo1: float = setting(30.0, "a lead that should not be missed")
    alpha: float = setting(0.05, "the chance of finding a lead where there is only elo0")
    beta: float = setting(0.05, "the chance of missing one of elo1")

    def check(self) -> None:
        if not -MOST_ELO <= self.elo0 < self.elo1 <= MOST_ELO:
            raise UserError(f"sprt.elo0 must be below sprt.elo1, and both within {MOST_ELO} of 0")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise UserError("sprt.alpha and sprt.beta must be above 0 and below 0.5")

    @property
    def limits(self) -> tuple[float, float]:
        """Wald's bounds on the log-likelihood ratio."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def judge(self, scores: Iterable[float]) -> Decision:
        """Take the scores in order, up to the first that decides."""
        lower, upper = self.limits
        counts: dict[float, float] = {0.0: _UNSEEN, 1.0: _UNSEEN}
        sets, ratio = 0, 0.0
        for sets, score in enumerate(scores, 1):
            counts[score] = counts.get(score, 0) + 1
            ratio = _log_likelihood(counts, self.elo1) - _log_likelihood(counts, self.elo0)
            if sets >= FEWEST_FOR_A_VERDICT and not lower < ratio < upper:
                return Decision(ratio > 0, sets, ratio)
        return Decision(None, sets, ratio)

    def in_words(self, decision: Decision, first: str, second: str, remedy: str) -> str:
        """Report a decision. `remedy` is said if it is undecided."""
        finding = {
            True: f"{first} is stronger than {second} by more than {self.elo0:g} Elo",
            False: f"{first} is not stronger than {second} by as much as {self.elo1:g} Elo",
            None: f"undecided; {remedy}",
        }[decision.stronger]
        lower, upper = self.limits
        return (
            f"SPRT after {count(decision.sets, 'distinct opening')}: {finding} (log-likelihood "
            f"ratio {decision.log_ratio:.2f}, limits {lower:.2f} and {upper:.2f})."
        )


def set_scores(records: Sequence[LoggedGame], agent: str, set_size: int) -> list[float]:
    """An agent's score in each opening, up to the first that is not finished.

    They go in the order of the openings: short games end first, and are not a fair sample.
    An opening is left out if one of its games repeats an earlier one, or an agent failed in it.
    """
    scores = []
    seen: set[Hashable] = set()
    for number, games in enumerate(sets_of(records)):
        if len(games) < set_size or games[0]["opening"] != number:
            break
        if seen.isdisjoint(map(identity_of, games)) and not any(map(failed_agent, games)):
            seen.update(map(identity_of, games))
            scores.append(round(fmean(points(game, agent) for game in games), 9))
    return scores


def _log_likelihood(counts: Mapping[float, float], elo: float) -> float:
    """Of the likeliest distribution with the mean that `elo` predicts, up to a constant.

    That distribution is counts[x] / (1 + tilt * (x - mean)), for the one tilt that gives the mean.
    """
    from scipy.optimize import brentq

    mean = 1 / (1 + math.exp(-elo / ELO))
    gaps = [(score - mean, count) for score, count in counts.items()]

    def excess(tilt: float) -> float:
        return sum(count * gap / (1 + tilt * gap) for gap, count in gaps)

    inside = 1 - 1e-13
    tilt = brentq(excess, -inside / (1 - mean), inside / mean)
    return -sum(count * math.log1p(tilt * gap) for gap, count in gaps)
