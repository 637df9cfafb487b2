"""How much an agent likes each move, whichever way it has analysed them."""

from pencilzero.agents.base import Analysis


def preferences(analysis: Analysis) -> dict[str, float]:
    """Return each move's share of the agent's favour."""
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
