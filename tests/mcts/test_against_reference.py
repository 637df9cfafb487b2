"""The compiled search makes the same simulations as a plain one written from the papers."""

import math
import zlib

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.searcher import Searcher

GAMES = [
    ("connect4", {"rows": 4, "cols": 4}),
    ("hex", {"size": 3, "swap": True}),
    ("dots_and_boxes", {"rows": 2, "cols": 2}),
    ("triskelion", {"size": 3}),
    ("sudoku", {}),
]


def arbitrary_network(game):
    def answer(observation):
        rng = np.random.default_rng(zlib.crc32(observation.tobytes()))
        return rng.normal(size=len(game.actions)), rng.uniform(-0.8, 0.8, game.seats)

    def evaluate(observations):
        return tuple(np.array(part, np.float32) for part in zip(*map(answer, observations)))

    return evaluate


class Node:
    def __init__(self, state, evaluate):
        self.state, self.children, self.visits = state, {}, 1
        if state.is_over:
            self.first = np.array(state.returns)
        else:
            logits, values = evaluate(state.observation()[None])
            weights = np.exp(logits[0, state.legal_mask()])
            self.priors = dict(zip(state.legal_moves(), (weights / weights.sum()).tolist()))
            self.first = np.roll(values[0], state.to_move).astype(float)
        self.total = self.first.copy()

    def count(self, move):
        return self.children[move].visits if move in self.children else 0

    def q(self, move, default=None):
        child = self.children.get(move)
        return child.total[self.state.to_move] / child.visits if child else default


def puct(node, options):
    tried = sum(node.priors[move] for move in node.children)
    guess = node.total[node.state.to_move] / node.visits - options.first_play_penalty * tried**0.5
    reach = options.c_puct * node.visits**0.5
    return max(
        node.priors, key=lambda m: node.q(m, guess) + reach * node.priors[m] / (1 + node.count(m))
    )


def improved_logits(node, options):
    mixed, visits = node.first[node.state.to_move], node.visits - 1
    if visits:
        weights = [node.priors[move] for move in node.children]
        mean = np.average([node.q(move) for move in node.children], weights=weights)
        mixed = (mixed + visits * mean) / (1 + visits)
    scale = options.value_scale * (50 + max(map(node.count, node.priors)))
    return {move: math.log(p) + scale * node.q(move, mixed) for move, p in node.priors.items()}


def gumbel(node, options):
    weights = {move: math.exp(logit) for move, logit in improved_logits(node, options).items()}
    total = sum(weights.values())
    return max(weights, key=lambda move: weights[move] / total - node.count(move) / node.visits)


def next_choice(state):
    while len(moves := state.legal_moves()) == 1:
        state = state.play(moves[0])
    return state


def simulate(node, select, options, evaluate, move=None):
    values = node.first
    if not node.state.is_over:
        move = move or select(node, options)
        if move in node.children:
            values = simulate(node.children[move], select, options, evaluate)
        else:
            node.children[move] = Node(next_choice(node.state.play(move)), evaluate)
            values = node.children[move].first
    node.visits += 1
    node.total += values
    return values


def halving_schedule(moves, budget):
    phases, visits, schedule = max(math.ceil(math.log2(moves)), 1), 0, []
    while len(schedule) < budget:
        for _ in range(max(1, budget // (phases * moves))):
            schedule += [visits] * moves
            visits += 1
        moves = max(moves // 2, min(moves, 2))
    return schedule[:budget]


def reference(state, options, evaluate, budget):
    root = Node(state, evaluate)
    for due in halving_schedule(min(options.considered, len(root.priors)), budget):
        if options.gumbel:
            logits = improved_logits(root, options)
            move = max((move for move in logits if root.count(move) == due), key=logits.get)
            simulate(root, gumbel, options, evaluate, move)
        else:
            simulate(root, puct, options, evaluate)
    return root


@pytest.mark.parametrize("cache_mb", [0, 1])
@pytest.mark.parametrize("is_gumbel", [False, True])
@pytest.mark.parametrize(("name", "settings"), GAMES)
def test_visits_and_values_match(name, settings, is_gumbel, cache_mb):
    game = pz.make(name, **settings)
    evaluate, rng = arbitrary_network(game), np.random.default_rng(0)
    states = [game.generate(0)]
    while (
        len(states) < 5
        and not (state := states[-1].play(rng.choice(states[-1].legal_moves()))).is_over
    ):
        states.append(state)
    options = SearchOptions(gumbel=is_gumbel, proofs=False, considered=4)
    searcher = Searcher(game, options, len(states), nodes=121, cache_mb=cache_mb)
    searcher.start(states, 120)
    searcher.run(evaluate)

    for index, state in enumerate(states):
        root, moves = reference(state, options, evaluate, 120), searcher.report(index).moves
        assert [move.visits for move in moves] == [root.count(m) for m in state.legal_moves()]
        found = {game.actions[m.action]: m.values[state.to_move] for m in moves if m.visits}
        assert found == pytest.approx({move: root.q(move) for move in root.children}, abs=1e-6)
