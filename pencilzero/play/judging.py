"""An agent's analysis in a player's terms: chances of winning, and mistakes."""

from typing import Any

from pencilzero.agents.base import Agent, Analysis
from pencilzero.envs.core.game import State
from pencilzero.solvers.solve import is_hopeless

MISTAKE = 0.15
"""A move is a mistake if it gives away this much of the mover's chance."""
LONGEST_LINE = 12


class Judge:
    """It keeps its analyses, since the position after one move is that before the next."""

    def __init__(self, agent: Agent, name: str) -> None:
        self._agent, self._name = agent, name
        self._known: dict[State, Analysis] = {}

    def advise(self, state: State) -> dict[str, Any]:
        analysis, seats = self._analysis(state), state.game.seats
        values, best = analysis.values | analysis.proved, analysis.line[0]
        shares = preferences(analysis)
        return {
            "moves": [
                {
                    "move": move,
                    "share": shares[move],
                    "chance": chance(values[move], seats, move in analysis.proved)
                    if move in values
                    else None,
                    "proved": analysis.proved.get(move),
                }
                for move in sorted(shares, key=lambda move: (move != best, -shares[move]))
            ],
            **self.outlook(state),
            "proved": list(analysis.value) if analysis.is_proved else None,
            "line": analysis.line[:LONGEST_LINE],
            "simulations": sum(analysis.visits.values()),
        }

    def outlook(self, state: State) -> dict[str, Any]:
        """Each seat's chance, whether that is exact, and who says so."""
        if state.is_over:
            values, is_proved, source = state.returns, True, ""
        else:
            found = self._analysis(state)
            values, is_proved, source = (
                found.value,
                bool(found.is_proved),
                found.source or self._name,
            )
        chances = [chance(value, state.game.seats, is_proved) for value in values]
        return {"chances": chances, "is_proved": is_proved, "source": source}

    def review(self, state: State, played: str) -> dict[str, Any]:
        """Judge a move against the agent's own choice, by searching as long after each."""
        analysis, game, seat = self._analysis(state), state.game, state.to_move
        best, name = analysis.line[0], game.rules.name_of_seat(state.array, seat)
        verdict = {"seat": seat, "seat_name": name, "judged_by": analysis.source or self._name}
        if game.action(played) == game.action(best):
            return verdict | {"is_mistake": False}

        def worth(move: str) -> tuple[float, bool]:
            if move in analysis.proved:
                return chance(analysis.proved[move], game.seats, is_proved=True), True
            after = self.outlook(state.play(move))
            return after["chances"][seat], after["is_proved"]

        (could, is_could_exact), (got, is_got_exact) = worth(best), worth(played)
        is_proved = is_could_exact and is_got_exact
        return verdict | {
            "is_mistake": could > got if is_proved else could - got >= MISTAKE,
            "is_proved": is_proved,
            "better": best,
            "chance_before": could,
            "chance_after": got,
        }

    def _analysis(self, state: State) -> Analysis:
        if state not in self._known:
            self._known[state] = (
                _hopeless(state) if is_hopeless(state) else self._agent.analyze(state)
            )
        return self._known[state]


def chance(expected_return: float, seats: int, is_proved: bool = False) -> float:
    """From 0 for a loss to 1 for a win. A draw is an equal share, and a sure dead end is 0."""
    if seats == 1 and is_proved:
        return float(expected_return == 1)
    lowest = -1 / max(seats - 1, 1)
    return min(1.0, max(0.0, (float(expected_return) - lowest) / (1 - lowest)))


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


def _hopeless(state: State) -> Analysis:
    """A network would go on as hopefully as ever, for the partial credit."""
    moves = state.legal_moves()
    lost, priors = dict.fromkeys(moves, -1.0), dict.fromkeys(moves, 1 / len(moves))
    visits = dict.fromkeys(moves, 0)
    return Analysis(priors, visits, lost, (-1.0,), moves[:1], lost, True, "the solver")
