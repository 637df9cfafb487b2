"""The compiled search makes the same simulations as a plain one written from the papers."""

import math
import zlib
from collections import Counter

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.mcts.network import FunctionEvaluator
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.report import report
from pencilzero.mcts.search import Search, play_moves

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
        self.exact = state.returns if state.is_over else None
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

    def proved(self, move):
        return self.children[move].exact if move in self.children else None

    def open_moves(self, options):
        """Those not proved to lose or to fail; or all, if that leaves none."""

        def is_refuted(move):
            exact = self.proved(move)
            return exact and exact[self.state.to_move] < 1 and (len(exact) == 1 or any(exact))

        kept = [move for move in self.priors if not (options.proofs and is_refuted(move))]
        return kept or list(self.priors)

    def try_to_prove(self):
        results, seat = [self.proved(move) for move in self.priors], self.state.to_move
        best = max(filter(None, results), key=lambda exact: exact[seat], default=None)
        is_settled = all(results) and (len(self.first) <= 2 or len(set(results)) == 1)
        if best and (best[seat] == 1 or is_settled):
            self.exact = best


def puct(node, options):
    tried = sum(node.priors[move] for move in node.children)
    guess = node.total[node.state.to_move] / node.visits - options.first_play_penalty * tried**0.5
    weight = options.c_puct * node.visits**0.5
    return max(
        node.open_moves(options),
        key=lambda m: node.q(m, guess) + weight * node.priors[m] / (1 + node.count(m)),
    )


def improved_logits(node, options):
    mixed, visits = node.first[node.state.to_move], node.visits - 1
    if visits:
        weights = [node.priors[move] for move in node.children]
        mean = np.average([node.q(move) for move in node.children], weights=weights)
        mixed = (mixed + visits * mean) / (1 + visits)
    scale = options.value_scale * (50 + max(map(node.count, node.priors)))
    return {move: math.log(p) + scale * node.q(move, mixed) for move, p in node.priors.items()}


def softmax(logits):
    weights = {move: math.exp(logit - max(logits.values())) for move, logit in logits.items()}
    return {move: weight / sum(weights.values()) for move, weight in weights.items()}


def gumbel(node, options):
    policy = softmax(improved_logits(node, options))
    move = max(node.open_moves(options), key=lambda m: policy[m] - node.count(m) / node.visits)
    return puct(node, options) if options.proofs and node.proved(move) else move


def next_choice(state):
    while len(moves := state.legal_moves()) == 1:
        state = state.play(moves[0])
    return state


def simulate(node, select, options, evaluate, move=None):
    if not node.exact:
        move = move or select(node, options)
        if move in node.children:
            values = simulate(node.children[move], select, options, evaluate)
        else:
            node.children[move] = Node(next_choice(node.state.play(move)), evaluate)
            values = node.children[move].first
        if options.proofs:
            node.try_to_prove()
    node.visits += 1
    if node.exact:
        values = np.array(node.exact)
    node.total = values * node.visits if node.exact else node.total + values
    return values


def halving_schedule(moves, budget):
    """For each turn, the visits so far of the move that it is for. It has no end."""
    phases, visits = max(math.ceil(math.log2(moves)), 1), 0
    while True:
        for _ in range(max(1, budget // (phases * moves))):
            yield from [visits] * moves
            visits += 1
        moves = max(moves // 2, min(moves, 2))


def reference(root, options, evaluate, budget):
    """Search on from a node. Visits that it has already do not count for halving."""
    spent, turns = Counter(), halving_schedule(min(options.considered, len(root.priors)), budget)
    while spent.total() < budget and not root.exact:
        if not options.gumbel:
            move = puct(root, options)
        else:
            due, logits = next(turns), improved_logits(root, options)
            waiting = [move for move in root.open_moves(options) if spent[move] <= due]
            if not waiting:
                continue
            move = max(waiting, key=lambda move: (spent[move], logits[move]))
        simulate(root, gumbel if options.gumbel else puct, options, evaluate, move)
        spent[move] += 1


def target(root, options):
    """The improved policy."""
    if root.exact and root.exact[root.state.to_move] == 1:
        shares = {move: 1 for move in root.children if root.proved(move) == root.exact}
    elif options.gumbel:
        logits = improved_logits(root, options)
        shares = softmax({move: logits[move] for move in root.open_moves(options)})
    else:
        shares = {m: root.count(m) + 1e-6 * root.priors[m] for m in root.open_moves(options)}
    return [shares.get(move, 0) / sum(shares.values()) for move in root.state.game.actions]


def assert_same(search, index, root):
    state, found = root.state, report(search, index)
    assert [move.visits for move in found.moves] == [root.count(m) for m in state.legal_moves()]
    values = {
        state.game.actions[m.action]: m.values[state.to_move] for m in found.moves if m.visits
    }
    assert values == pytest.approx({move: root.q(move) for move in root.children}, abs=1e-6)
    assert found.is_proved == bool(root.exact)
    policy = search.results().policies[index]
    assert policy == pytest.approx(target(root, search.options), abs=1e-4)


@pytest.mark.parametrize("cache_mb", [0, 1])
@pytest.mark.parametrize("is_gumbel", [False, True])
@pytest.mark.parametrize(("name", "settings"), GAMES)
def test_a_batch_of_searches_matches(name, settings, is_gumbel, cache_mb):
    game = pz.make(name, **settings)
    evaluate, rng = arbitrary_network(game), np.random.default_rng(0)
    states = [game.generate(0)]
    while (
        len(states) < 5
        and not (state := states[-1].play(rng.choice(states[-1].legal_moves()))).is_over
    ):
        states.append(state)
    options = SearchOptions(gumbel=is_gumbel, proofs=False, considered=4)
    search = Search(game, options, len(states), nodes=121, cache_mb=cache_mb)
    search.start(np.stack([state.array for state in states]), 120)
    search.run(FunctionEvaluator(evaluate))

    for index, state in enumerate(states):
        reference(root := Node(state, evaluate), options, evaluate, 120)
        assert_same(search, index, root)


@pytest.mark.parametrize("is_gumbel", [False, True])
@pytest.mark.parametrize(("name", "settings"), GAMES)
def test_a_whole_game_with_proofs_and_reuse_matches(name, settings, is_gumbel):
    game = pz.make(name, **settings)
    evaluate, options = arbitrary_network(game), SearchOptions(gumbel=is_gumbel, considered=4)
    root, search = Node(game.generate(0), evaluate), Search(game, options, 1, nodes=5000)
    search.start(np.stack([root.state.array]), 40)
    while not root.state.is_over:
        search.run(FunctionEvaluator(evaluate))
        reference(root, options, evaluate, 40)
        assert_same(search, 0, root)
        actions, was_proved = search.results().actions, bool(root.exact)
        play_moves(game.engine, search.forest, np.array([0]), actions, True)
        root = root.children[game.actions[actions[0]]]
    assert was_proved or game.seats != 2
