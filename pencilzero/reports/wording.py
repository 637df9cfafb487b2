"""Numbers as text, the same in a terminal and on a page."""

from pencilzero.reports.intervals import Estimate

Rows = list[list[str]]
"""A table whose first row is its headings."""


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent_range(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({100 * estimate.low:.0f}-{100 * estimate.high:.0f})"


def likelihood(chance: float) -> str:
    """Write a probability, but never as 0% or 100%, which no number of games can show."""
    return ">99.9%" if chance > 0.999 else "<0.1%" if chance < 0.001 else f"{chance:.1%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
