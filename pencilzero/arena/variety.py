"""Varied openings for agents that would play the same game against themselves every time.

Random moves would make any game look fairer than it is. These are the agent's own: each is drawn
from the moves that it thinks well of.
"""

import math
import random
from collections.abc import Sequence

from pencilzero.agents.base import Agent, Analysis
from pencilzero.arena.openings import Opening
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE

_TEMPERATURE = 0.02  # a move that is worse by this much is e times less likely


def varied_opening(
    first_moves: Sequence[str], length: int, agent: Agent, seed: int, known: dict[State, Analysis]
) -> Opening:
    """Draw moves and rolls until there are `length`. `known` keeps analyses for the next call."""
    moves, rng = list(first_moves), random.Random(seed)
    state = agent.game.initial().play_all(moves)
    while len(moves) < length and not state.is_over:
        if state.to_move == CHANCE:
            moves.append(state.roll(rng.random()))
        else:
            if state not in known:
                known[state] = agent.analyze(state)
            names, weights = zip(*sorted(move_weights(known[state]).items()))
            moves += rng.choices(names, weights)
        state = state.play(moves[-1])
    return Opening(state, tuple(moves))


def move_weights(analysis: Analysis) -> dict[str, float]:
    """Weigh moves by their visits, by their values after alpha-beta, or else by their priors."""
    best = analysis.line[0]
    if analysis.is_proved and best in analysis.proved:
        exact = analysis.proved
        return {move: 1.0 for move, value in exact.items() if value == exact[best]}
    if any(analysis.visits.values()):
        sound = {m: n for m, n in analysis.visits.items() if analysis.proved.get(m, 0) >= 0 and n}
        return dict(sound) or {best: 1.0}
    if analysis.values:
        top = max(analysis.values.values())
        return {move: math.exp((v - top) / _TEMPERATURE) for move, v in analysis.values.items()}
    return analysis.priors
