"""95% intervals for shares and means."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

NORMAL = statistics.NormalDist()
Z = NORMAL.inv_cdf(0.975)


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def share(points: float, games: int) -> Estimate:
    """Wilson's interval. It is on the safe side where some points are halves."""
    rate, pull = points / games, Z**2 / games
    middle = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * max(rate * (1 - rate), 0) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, min(max(middle - reach, 0.0), rate), max(min(middle + reach, 1.0), rate))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Newcombe's interval for the first of two independent shares minus the second."""
    gap = first.value - second.value
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, gap - below, gap + above)


def difference_of_means(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """Welch's interval for the first mean minus the second, each of two values or more."""
    from scipy.special import stdtrit

    gap = statistics.fmean(first) - statistics.fmean(second)
    parts = [(statistics.variance(each) / len(each), len(each) - 1) for each in (first, second)]
    if not (variance := sum(part for part, _ in parts)):
        return Estimate(gap, gap, gap)
    freedom = 1 / sum((part / variance) ** 2 / own for part, own in parts)
    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return Estimate(gap, gap - reach, gap + reach)


def mean(values: Sequence[float]) -> Estimate:
    """Student's interval, for two values or more."""
    from scipy.special import stdtrit

    middle = statistics.fmean(values)
    error = statistics.stdev(values) / math.sqrt(len(values))
    reach = float(stdtrit(len(values) - 1, 0.975)) * error
    return Estimate(middle, middle - reach, middle + reach)
