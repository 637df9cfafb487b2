"""How much of a puzzle the rules and the search do, and how much a network adds.

    python benchmarks/puzzle_rules.py
    python benchmarks/puzzle_rules.py sudoku --agents runs/sudoku --simulations 32

Prints the share of generated instances that each agent solves, with a 95% interval. All agents get
the same instances, and one attempt at each. `random` and `untrained` are always among them.
"""

import argparse
from collections.abc import Sequence

import numpy as np

import pencilzero as pz
from pencilzero.agents.loading import parse_agent
from pencilzero.envs.core import UserError
from pencilzero.reports.intervals import share

PUZZLES = "sudoku", "naval_battle", "houses"


def unseen_instances(game: pz.Game, count: int, seed: int, difficulty: float) -> list[pz.State]:
    """They come from a stream of their own, so a run with the same seed has not met them."""
    rng = np.random.default_rng([seed, *b"puzzle rules"])
    return [game.generate(rng, difficulty) for _ in range(count)]


def count_solved(agent: pz.Agent, states: Sequence[pz.State]) -> int:
    solved = 0
    while states:
        solved += sum(state.is_over and state.returns[0] == 1 for state in states)
        going = [state for state in states if not state.is_over]
        states = [state.play(move) for state, move in zip(going, agent.choose_many(going))]
    return solved


def at_each_budget(agent: str, simulations: Sequence[int]) -> list[str]:
    """A network with no budget of its own is measured at all of them."""
    needs_budget = parse_agent(agent).has_network and "@" not in agent
    return [f"{agent}@{count}" for count in simulations] if needs_budget else [agent]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("puzzles", nargs="*", default=PUZZLES, help=f"default: {' '.join(PUZZLES)}")
    parser.add_argument("--agents", nargs="+", default=[], help="more agents, such as a run")
    parser.add_argument("--simulations", nargs="+", type=int, default=[0, 32])
    parser.add_argument("--instances", type=int, default=200)
    parser.add_argument("--difficulty", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.instances < 1 or given.seed < 0:
        parser.error("--instances must be at least 1, and --seed at least 0")
    try:
        names = "random", "untrained", *given.agents
        agents = [agent for name in names for agent in at_each_budget(name, given.simulations)]
        for game in map(pz.make, given.puzzles):
            if not game.has_generator:
                raise UserError(f"{game.name} has no generator of instances")
            states = unseen_instances(game, given.instances, given.seed, given.difficulty)
            for agent in agents:
                rate = share(count_solved(pz.agent(agent, game, given.seed), states), len(states))
                interval = f"({rate.low:.1%} to {rate.high:.1%})"
                print(f"{game.name:14}{agent:28}{rate.value:7.1%} {interval}", flush=True)
    except UserError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
