"""An agent's analysis in a player's terms: chances of winning, and mistakes."""

from collections.abc import Sequence
from typing import Any

from pencilzero.agents.base import Agent, Analysis
from pencilzero.envs.core.game import State

MISTAKE = 0.15
"""A move is a mistake if it gives away this much of the mover's chance."""
LONGEST_LINE = 12


def chance(expected_return: float, seats: int) -> float:
    """From 0 for a loss to 1 for a win. A draw counts as an equal share."""
    lowest = -1 / max(seats - 1, 1)
    return min(1.0, max(0.0, (float(expected_return) - lowest) / (1 - lowest)))


def advise(agent: Agent, state: State) -> dict[str, Any]:
    analysis, seats = agent.analyze(state), state.game.seats
    values, best = analysis.values | analysis.proved, analysis.line[0]
    shares = preferences(analysis)
    return {
        "moves": [
            {
                "move": move,
                "share": shares[move],
                "chance": chance(values[move], seats) if move in values else None,
                "proved": analysis.proved.get(move),
            }
            for move in sorted(shares, key=lambda move: (move != best, -shares[move]))
        ],
        "chances": [chance(value, seats) for value in analysis.value],
        "proved": list(analysis.value) if analysis.is_proved else None,
        "line": analysis.line[:LONGEST_LINE],
        "source": analysis.source,
        "simulations": sum(analysis.visits.values()),
    }


def preferences(analysis: Analysis) -> dict[str, float]:
    """Each move's share of the agent's favour."""
    best, values = analysis.line[0], analysis.values | analysis.proved
    weights: dict[str, float]
    if analysis.is_proved and best in analysis.proved:  # visits made before the proof mean little
        weights = {move: analysis.proved.get(move) == values[best] for move in analysis.priors}
    elif any(analysis.visits.values()):
        weights = dict(analysis.visits)
    elif analysis.values:
        weights = {move: values.get(move) == values.get(best) for move in analysis.priors}
    else:
        weights = analysis.priors
    total = sum(weights.values())
    return {move: float(weight / total) for move, weight in weights.items()}


def review(agent: Agent, state: State, played: str) -> dict[str, Any]:
    """Judge a move against the agent's own choice, by searching as long after each."""
    analysis, seats = agent.analyze(state), state.game.seats
    best = analysis.line[0]

    def worth(move: str) -> tuple[float, bool]:
        """The mover's chance after a move, and whether it is exact."""
        if move in analysis.proved:
            return chance(analysis.proved[move], seats), True
        values, is_exact = _outlook(agent, state.play(move))
        return chance(values[state.to_move], seats), is_exact

    if played == best or len(state.legal_actions) == 1:
        return {"is_mistake": False}
    (could, is_could_exact), (got, is_got_exact) = worth(best), worth(played)
    is_proved = is_could_exact and is_got_exact
    return {
        "is_mistake": could > got if is_proved else could - got >= MISTAKE,
        "better": best,
        "chance_before": could,
        "chance_after": got,
        "is_proved": is_proved,
    }


def _outlook(agent: Agent, state: State) -> tuple[Sequence[float], bool]:
    if state.is_over:
        return state.returns, True
    analysis = agent.analyze(state)
    return analysis.value, analysis.is_proved
