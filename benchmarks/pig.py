"""Grade an agent of Pig against the exact optimum, which value iteration gives.

    python benchmarks/pig.py zoo@200
    python benchmarks/pig.py runs/pig20@200 --goal 20

The agent plays the optimal strategy, from each seat in turn. What its choices give away is added up
over each game. The mean of that is exactly the winning chance that it loses.
"""

import functools
from collections.abc import Sequence

import numpy as np
from common.reporting import new_parser, print_table
from numpy.typing import NDArray

import pencilzero as pz
from pencilzero.envs.dice.pig import POINTS, SCORES

Chances = NDArray[np.float64]
"""The mover's chance to win, by its score, the other's score and the turn's points."""

_PRECISION = 1e-12


@functools.cache
def optimum(goal: int) -> dict[str, Chances]:
    """Return the mover's chance to win after `roll` and after `hold`, if all later play is best."""
    scores = np.arange(goal)
    roll, hold = np.zeros((2, goal, goal, goal))
    best = np.ones((goal, goal, goal + 6))
    fresh = np.full((goal, goal), 0.5)  # at the start of a turn
    while True:
        for points in reversed(scores):
            own = slice(goal - points)  # the scores with which so many points do not win yet
            onward = best[own, :, points + 2 : points + 7].sum(axis=2)
            roll[own, :, points] = (1 - fresh.T[own] + onward) / 6
            hold[own, :, points] = 1 - fresh.T[points:]
            best[own, :, points] = np.maximum(roll[own, :, points], hold[own, :, points])
        if np.abs(roll[:, :, 0] - fresh).max() < _PRECISION:
            return {"roll": roll, "hold": hold}
        fresh = roll[:, :, 0].copy()


def losses(agent: pz.Agent, chances: dict[str, Chances], games: int, seed: int) -> Chances:
    """Return the winning chance that the agent gives away in each of so many games."""
    rng, lost = np.random.default_rng(seed), np.zeros(games)
    states = {game: agent.game.initial().after_chance(rng) for game in range(games)}
    while states := {game: state for game, state in states.items() if not state.is_over}:
        asked = [game for game, state in states.items() if state.to_move == game % 2]
        answers = dict(zip(asked, agent.choose_many(states[game] for game in asked)))
        for game, state in states.items():
            seat, array = state.to_move, state.array
            place = array[SCORES + seat], array[SCORES + 1 - seat], array[POINTS]
            worth = {move: table[place] for move, table in chances.items()}
            move = answers.get(game) or max(worth, key=worth.__getitem__)
            lost[game] += max(worth.values()) - worth[move]
            states[game] = state.play(move).after_chance(rng)
    return lost


def points_lost(agent: pz.Agent, games: int) -> tuple[float, float, float]:
    """Return the mean of `losses`, in points of 100, and the ends of its 95% interval."""
    points = 100 * losses(agent, optimum(agent.game.options["goal"]), games, seed=0)
    mean, margin = float(points.mean()), float(1.96 * points.std() / np.sqrt(games))
    return mean, mean - margin, mean + margin


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--goal", type=int, default=100)
    parser.add_argument("--games", type=int, default=1000)
    given = parser.parse_args(arguments)

    game, rows = pz.make("pig", goal=given.goal), []
    for name in given.agents:
        lost = points_lost(pz.agent(name, game), given.games)
        rows.append(
            {"Agent": name, "Points lost a game": "{:.2f} ({:.2f} to {:.2f})".format(*lost)}
        )
    first = optimum(given.goal)["roll"][0, 0, 0]
    print(f"With the best play, seat 0 wins {first:.6f} of the games.\n")
    print_table(rows)


if __name__ == "__main__":
    main()
