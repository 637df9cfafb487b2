"""Short seeded runs that fail if learning stops working."""

import itertools
from functools import reduce
from operator import xor
from statistics import fmean

import pytest

import pencilzero as pz
from pencilzero.arena.matches import play_match
from pencilzero.arena.records import points


def train(game, folder, steps, **settings):
    quiet = {"deterministic": True, "rating.share": 0, "learning.batch_size": 64}
    return pz.train(game, run_dir=folder, budget={"steps": steps}, **quiet, **settings)


@pytest.mark.parametrize("algorithm", ["gumbel", "puct"])
def test_the_network_alone_learns_nim(algorithm, tmp_path):
    sizes = [2, 3, 5]
    game = pz.make("nim", heaps=sizes)
    run = train(game, tmp_path, 900, search={"algorithm": algorithm}, selfplay={"games": 8})
    won = [
        heaps for heaps in itertools.product(*(range(n + 1) for n in sizes)) if reduce(xor, heaps)
    ]

    def accuracy(description):
        agent, right = pz.agent(description, game), []
        for heaps in won:
            takes = [
                f"{i + 1}:{n - left}" for i, (n, left) in enumerate(zip(sizes, heaps)) if n > left
            ]
            heap, taken = map(int, agent.choose(game.initial().play_all(takes)).split(":"))
            right.append(reduce(xor, heaps) ^ heaps[heap - 1] ^ (heaps[heap - 1] - taken) == 0)
        return fmean(right)

    assert accuracy("untrained@0") < 0.6
    assert accuracy(f"{run}@0") > 0.9


@pytest.mark.parametrize(
    ("name", "options"), [("hex", {"size": 4}), ("dots_and_boxes", {"rows": 2, "cols": 2})]
)
@pytest.mark.parametrize(
    "model", [{"family": "residual", "blocks": 2, "width": 16}, {"family": "tables"}], ids=str
)
def test_the_network_alone_learns_a_board_game(name, options, model, tmp_path):
    game = pz.make(name, **options)
    run = train(game, tmp_path, 200, model=model, selfplay={"games": 32})
    agents = {"trained": pz.agent(f"{run}@0"), "random": pz.agent("random", game)}
    assert fmean(points(record, "trained") for record in play_match(game, agents, 100)) > 0.82
