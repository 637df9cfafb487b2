"""How many self-play workers one learner can keep up with.

    python benchmarks/cluster.py [--game connect4] [--model residual]

It times a worker and the learner, each alone on one core. It then starts Ray on this machine's
loopback, and times what a worker's report costs the learner's process.
"""

import pickle
import time
from collections.abc import Sequence

import numpy as np
from common.reporting import is_wanted, new_parser, print_table
from common.self_play import Player, evaluator_of, residual_learner, zoo_learner

import pencilzero as pz
from pencilzero.training.cluster.actor import CALL_SECONDS
from pencilzero.training.learning.learner import Learner
from pencilzero.training.learning.replay import ReplayBuffer
from pencilzero.training.selfplay.games import GameBatch
from pencilzero.training.settings import LOCAL

_CORES, _SIMULATIONS = 16, 64


def play_into(buffer: ReplayBuffer, player: Player, seconds: float) -> tuple[GameBatch, float]:
    """Play until games have ended. Returns the last batch, and the positions made a second."""
    began = time.perf_counter()
    while not len((batch := player.play(seconds)).games.lengths):
        pass
    before = buffer.total
    buffer.add(batch.games.positions)
    return batch, (buffer.total - before) / (time.perf_counter() - began)


def draws_a_second(learner: Learner, buffer: ReplayBuffer, size: int, seconds: float) -> float:
    """Count the positions that a learner takes in if it never waits."""
    rng = np.random.default_rng(0)
    learner.warm_up(lambda: buffer.sample(size, rng))
    began, first = time.perf_counter(), learner.steps
    while learner.steps == first or time.perf_counter() < began + seconds:
        learner.learn(lambda rows: (buffer.game, buffer.sample(rows, rng)), 0.5)
    return size * (learner.steps - first) / (time.perf_counter() - began)


def seconds_to_receive(buffer: ReplayBuffer, report: GameBatch, seconds: float) -> float:
    """Measure this process's CPU time for one report, from an actor that answers at once."""
    import ray

    from pencilzero.training.cluster.connection import connected

    class Echo:
        def play(self) -> GameBatch:
            return report

    with connected(LOCAL, 1):
        actor = ray.remote(Echo).remote()
        ray.get(actor.play.remote())
        deadline, began, calls = time.perf_counter() + seconds, time.process_time(), 0
        while not calls or time.perf_counter() < deadline:
            (call,), _ = ray.wait([actor.play.remote()])
            buffer.add(ray.get(call).games.positions)
            calls += 1
        return (time.process_time() - began) / calls


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__, optional=["ray"])
    parser.add_argument("--game", default="connect4")
    parser.add_argument("--model", choices=["zoo", "residual"], default="zoo")
    parser.add_argument("--seconds", type=float, default=4, help="of each measurement")
    given = parser.parse_args(arguments)
    with_ray = is_wanted("ray", given.without)

    game = pz.make(given.game)
    plan, learner = (zoo_learner if given.model == "zoo" else residual_learner)(game)
    if plan.network.trains_in_torch:
        import torch

        torch.set_num_threads(1)
    evaluator = evaluator_of(plan, learner)
    player, buffer = Player(plan, evaluator), ReplayBuffer(game, 100_000)
    player.play(given.seconds / 2)  # After this, its games are at all stages.
    _, made = play_into(buffer, player, given.seconds)
    drawn = draws_a_second(learner, buffer, plan.learning.batch_size, given.seconds)
    report, _ = play_into(buffer, player, CALL_SECONDS)

    simulations = plan.selfplay.simulations
    fed = _CORES * drawn / plan.learning.replays / (made * simulations / _SIMULATIONS)
    figures = {
        f"positions a second that a worker makes, at {simulations} simulations": f"{made:,.0f}",
        "positions a second that each core of the learner draws": f"{drawn:,.0f}",
        "simulations that take as long as a draw": f"{made * simulations / drawn:.1f}",
        f"workers that {_CORES} such cores keep busy at {_SIMULATIONS} simulations": f"{fed:.0f}",
        "new weights, for each worker": f"{len(pickle.dumps(evaluator)) / 1024:,.0f} KB",
        "a worker's report": f"{len(pickle.dumps(report)) / 1024:,.0f} KB",
    }
    if with_ray:
        cost = seconds_to_receive(buffer, report, given.seconds)
        figures["the time to receive a report"] = f"{1000 * cost:.1f} ms"
        figures["workers that one core can receive from"] = f"{CALL_SECONDS / cost:.0f}"
    print_table([{"Measure": name, "Figure": figure} for name, figure in figures.items()])


if __name__ == "__main__":
    main()
