"""The model behind the ratings, in natural units.

A seat's expected share of the point is proportional to exp(its agent's strength + the seat's
advantage). With two seats that is the Bradley-Terry model, and with more it is Luce's.

The games of a set share an opening, and draws vary less than wins and losses do, so the
likelihood alone misjudges how much the games tell. Its ratio is therefore divided by a
dispersion: the variance that the sets really show (Huber's sandwich, with a set as the cluster)
over the variance that the model expects.

A graded return splits the point in proportion, which varies less still. The dispersion allows for
that too. The same dice in both games of a pair are part of their opening.

Where pairings share their openings, an opening that suits an agent helps it in all of them. The
variance is then also estimated with a whole opening as the cluster. That estimate is poor if there
are few openings, so the larger of the two counts.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pencilzero.arena.matches import seatings
from pencilzero.arena.records import LoggedGame, pairing_of, shares
from pencilzero.reports.intervals import NORMAL, Estimate, Z

Floats = NDArray[np.float64]

PRIOR_GAMES = 1.0
"""Each agent also draws this many imaginary games, spread over its pairings."""
DISPERSION_GAMES = 4.0
"""The dispersion is pulled towards 1 as if by this many games, lest a few even sets make it 0."""
_TOLERANCE = 1e-9


class Likelihood:
    """The best fit to some sets of games, and what else they allow.

    The parameters are each agent's strength but the anchor's, then each seat's advantage over
    the last seat. A contrast is a vector of weights on them, such as a difference of strengths.
    """

    def __init__(self, sets: Sequence[Sequence[LoggedGame]], anchor: str) -> None:
        games = [game for games in sets for game in games]
        seats = len(games[0]["seats"])
        others = sorted({name for game in games for name in game["seats"]} - {anchor})
        axes = np.eye(len(others) + seats - 1)
        origin = np.zeros(len(axes))
        self.strength = {anchor: origin, **dict(zip(others, axes))}
        self.advantage = np.array([*axes[len(others) :], origin])

        prior = _prior({pairing_of(games[0]) for games in sets}, seats)
        # A seating involves few parameters, so it lists them: its agents' strengths, and then its
        # seats' advantages. The anchor and the last seat have a spare one, which stays at zero.
        self._width = len(axes) + 1
        column = {name: number for number, name in enumerate(others)} | {anchor: len(axes)}
        advantages = range(len(others), self._width)
        columns = np.array([[*map(column.get, seating), *advantages] for seating in prior])
        self._columns = columns.T.reshape(2, seats, -1).copy()  # [2, seats, seatings]
        self._cells = (
            self._columns[:, None, :, None] * self._width + self._columns[:, None]
        ).ravel()

        numbers = {seating: number for number, seating in enumerate(prior)}
        self._seatings = np.array([numbers[tuple(game["seats"])] for game in games])
        self._shares = np.array([shares(game) for game in games]).T  # [seats, games]
        self._imagined = np.tile(np.array([*prior.values()]) / seats, (seats, 1))
        self._points = self._imagined.copy()  # [seats, seatings]
        np.add.at(self._points.T, self._seatings, self._shares.T)

        self.best = self._minimise(origin)
        self._least, _ = self._evaluate(self.best)
        self._information = self._curvature(self.best)
        self._covariance = np.linalg.inv(self._information)
        self._steadying = DISPERSION_GAMES * self._scatter(self._imagined, origin)
        # Imaginary games scatter as if they were won by a typical margin.
        leads = (self._shares.max(axis=0) * seats - 1) / (seats - 1)
        is_graded = any(game.get("graded") for game in games)
        self._spread = float(np.mean(leads**2)) if is_graded and leads.max() > _TOLERANCE else 1.0
        sizes = [len(games) for games in sets]
        # Each fitted strength has used up the freedom of one set, and all together of one opening.
        self._observed = [self._scatter_of(np.repeat(np.arange(len(sets)), sizes), len(others))]
        if all(game.get("shared_opening") for game in games):
            _, openings = np.unique([game["opening"] for game in games], return_inverse=True)
            self._observed.append(self._scatter_of(openings, 1))

    def estimate(self, contrast: Floats) -> Estimate:
        """A contrast's best value, and the values that a likelihood-ratio test would accept."""
        if not contrast.any():
            return Estimate(0.0, 0.0, 0.0)
        value = float(contrast @ self.best)
        return Estimate(value, -self._upper_limit(-contrast), self._upper_limit(contrast))

    def chance_positive(self, contrast: Floats) -> float:
        """The confidence that a contrast is above zero. It agrees with `estimate`."""
        value = float(contrast @ self.best)
        rise, _ = self._profile(contrast, -value)
        z = math.sqrt(2 * max(rise, 0) / self._dispersion(contrast))
        return NORMAL.cdf(math.copysign(z, value))

    def _upper_limit(self, contrast: Floats) -> float:
        """Newton's method, which converges because the profile is convex."""
        allowed = self._dispersion(contrast) * Z**2 / 2
        distance = math.sqrt(2 * allowed * (contrast @ self._covariance @ contrast))
        while True:
            rise, slope = self._profile(contrast, distance)
            distance -= (rise - allowed) / slope
            if abs(rise - allowed) < 1e-2 * allowed:
                return float(contrast @ self.best + distance)

    def _profile(self, contrast: Floats, distance: float) -> tuple[float, float]:
        """How far the loss must rise to move a contrast from its best value, and how steeply."""
        direction = self._covariance @ contrast
        start = self.best + direction * distance / (contrast @ direction)
        loss, gradient = self._evaluate(self._minimise(start, fixed=contrast))
        return loss - self._least, float(gradient @ contrast / (contrast @ contrast))

    def _dispersion(self, contrast: Floats) -> float:
        influence = self._covariance @ contrast
        steadying = self._spread * self._steadying
        observed = max(influence @ (each + steadying) @ influence for each in self._observed)
        return float(observed / (influence @ (self._information + self._steadying) @ influence))

    def _minimise(self, at: Floats, fixed: Floats | None = None) -> Floats:
        """Newton's method with step halving, which may hold one contrast where it is."""
        free = np.eye(len(at))
        if fixed is not None:
            free -= np.outer(fixed, fixed) / (fixed @ fixed)
        # The second term makes the system regular, also where the loss is flat far from the best.
        regular = np.eye(len(at)) - free + _TOLERANCE * free
        loss, gradient = self._evaluate(at)
        while True:
            step = np.linalg.solve(free @ self._curvature(at) @ free + regular, free @ gradient)
            if step @ gradient < _TOLERANCE * (1 + loss):
                return at - step
            while (trial := self._evaluate(at - step))[0] > loss - step @ gradient / 4:
                step /= 2
            at, (loss, gradient) = at - step, trial

    def _evaluate(self, at: Floats) -> tuple[float, Floats]:
        """Return the negative log-likelihood with the prior, and its gradient."""
        log_chances = self._log_chances(at)
        excess = np.exp(log_chances) * self._points.sum(axis=0) - self._points
        gradient = _sum_at(self._columns, excess, self._width)[:-1]
        return -float((self._points * log_chances).sum()), gradient

    def _log_chances(self, at: Floats) -> Floats:
        """Return the log of each seat's chance in each seating."""
        logits = np.append(at, 0)[self._columns].sum(axis=0)
        logits -= logits.max(axis=0)
        return logits - np.log(np.exp(logits).sum(axis=0))

    def _curvature(self, at: Floats) -> Floats:
        """Return the loss's Hessian, which is the scatter that the model expects."""
        return self._scatter(np.exp(self._log_chances(at)) * self._points.sum(axis=0), at)

    def _scatter(self, wins: Floats, at: Floats) -> Floats:
        """Return the scatter of the gradients of independent games, so many won from each seat."""
        # The gradient of each seat's log-chance by each seat's logit, in each seating.
        gradients = np.eye(len(wins))[:, :, None] - np.exp(self._log_chances(at))
        by_seats = np.einsum("wn,win,wjn->ijn", wins, gradients, gradients)
        return _sum_at(self._cells, by_seats, self._width**2).reshape(self._width, -1)[:-1, :-1]

    def _scatter_of(self, clusters: NDArray[np.intp], fitted: int) -> Floats:
        """Return the scatter of the clusters' gradients, given the cluster of each game."""
        chances = np.exp(self._log_chances(self.best))[:, self._seatings]
        surprises = self._shares - chances * self._shares.sum(axis=0)
        count = int(clusters.max()) + 1
        cells = clusters * self._width + self._columns[..., self._seatings]
        sums = _sum_at(cells, surprises, count * self._width).reshape(count, -1)[:, :-1]
        freedom = max(count - fitted, 1)
        imagined = self._spread * self._scatter(self._imagined, self.best)
        return sums.T @ sums * count / freedom + imagined


def _sum_at(places: NDArray[np.intp], values: Floats, size: int) -> Floats:
    """Add up the values by their places in a vector. They repeat until every place has one."""
    repeated = np.tile(values.ravel(), places.size // values.size)
    return np.asarray(np.bincount(places.ravel(), repeated, size), np.float64)


def _prior(pairings: set[tuple[str, ...]], seats: int) -> dict[tuple[str, ...], float]:
    """The number of imaginary draws in each seating."""
    met = Counter(name for pairing in pairings for name in pairing)
    prior: dict[tuple[str, ...], float] = {}
    for pairing in sorted(pairings):
        games = PRIOR_GAMES * sum(1 / met[name] for name in pairing) / len(pairing)
        ways = seatings(len(pairing), seats)
        prior |= {tuple(pairing[agent] for agent in way): games / len(ways) for way in ways}
    return prior
