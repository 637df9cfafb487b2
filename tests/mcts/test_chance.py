"""The search and self-play, with dice and with graded returns."""

import functools
from typing import NamedTuple

import numpy as np
import pytest
from scipy.stats import chisquare

import pencilzero as pz
from pencilzero import kit
from pencilzero.mcts.network import FunctionEvaluator
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.report import report
from pencilzero.mcts.search import Search, play_moves, seed_thread
from pencilzero.settings.schema import from_values
from pencilzero.training.recipes import make_plan
from pencilzero.training.selfplay.games import SelfPlay
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import to_td_targets

TURNS, ROLLS_LEFT, LEAD, COUNTS = kit.fields(4)
SAFE, DARE, FIRST_FACE = range(3)
WEIGHTS = np.array([1, 2, 3, 6])
POINTS = np.array([5, -3, 0, 2])


class Tables(NamedTuple):
    turns: int
    rolls: int


@kit.compiled
def legal(state, t, mask):
    for action in range(len(mask)):
        mask[action] = (action >= FIRST_FACE) == (state[kit.MOVER] == kit.CHANCE)


@kit.compiled
def apply(state, t, action):
    sign = 1 - 2 * (state[TURNS] % 2)
    if action == SAFE:
        state[LEAD] += sign
    elif action == DARE:
        state[ROLLS_LEFT] = t.rolls
    else:
        state[LEAD] += sign * POINTS[action - FIRST_FACE]
        state[COUNTS + action - FIRST_FACE] += 1
        state[ROLLS_LEFT] -= 1
    state[TURNS] += state[ROLLS_LEFT] == 0
    state[kit.MOVER] = kit.CHANCE if state[ROLLS_LEFT] else state[TURNS] % 2
    if state[TURNS] == t.turns:
        kit.win_by_margin(state, state[LEAD])


@kit.compiled
def encode(state, t, planes):
    planes[0, 0], planes[1, 0] = 1, state[LEAD] * (1 - 2 * state[kit.MOVER])


@kit.compiled
def odds(state, t, outcome):
    return WEIGHTS[outcome - FIRST_FACE]


class Dare(kit.MostPointsWin):
    """Take a point, or what some rolls of a loaded die bring."""

    turns: int = kit.option(3, "the turns of both seats")
    rolls: int = kit.option(1, "the rolls of a dare")

    name = "dare"
    hooks = kit.Hooks(legal, apply, encode, odds=odds)

    def tables(self):
        return Tables(self.turns, self.rolls)

    def setup(self):
        return kit.blank(COUNTS + len(WEIGHTS))

    def actions(self):
        return ["safe", "dare", *self.outcomes()]

    def outcomes(self):
        return list("abcd")

    def longest(self):
        return self.turns * (1 + self.rolls)

    def widest_margin(self):
        return 5 * self.turns * self.rolls

    def encoding(self):
        return kit.Encoding(["one", "lead"], (1,))


def dare(**options):
    return pz.Game(Dare(**options))


def by_lead(game, dare_logit=0.0, scale=0.05):
    """A network that trusts the lead, and fails if it is shown a chance node."""

    @FunctionEvaluator
    def network(observations):
        assert observations[:, 0].all()
        logits = np.zeros((len(observations), len(game.actions)), np.float32)
        logits[:, DARE] = dare_logit
        return logits, np.clip(scale * observations[:, 1], -1, 1) * np.float32([1, -1])

    return network


def searched(state, simulations, network=None, nodes=None, **options):
    search = Search(state.game, SearchOptions(**options), 1, nodes or simulations + 1)
    search.start(np.stack([state.array]), simulations)
    search.run(network or by_lead(state.game))
    return search


def children(forest, node):
    first, count = forest.nodes[node]["first_edge"], forest.nodes[node]["edge_count"]
    return forest.edges["child"][first : first + count]


@functools.cache
def expected(state):
    """Seat 0's return under the best play, by plain expectiminimax."""
    if state.is_over:
        return state.returns[0]
    if state.to_move == pz.CHANCE:
        return sum(p * expected(state.play(move)) for move, p in state.chances().items())
    return (min if state.to_move else max)(expected(state.play(m)) for m in state.legal_moves())


@pytest.mark.parametrize("options", [{}, {"gumbel": True}, {"leaves": 4}], ids=str)
@pytest.mark.parametrize("payoff", ["win", "margin"])
@pytest.mark.parametrize(("turns", "rolls"), [(1, 3), (2, 2), (3, 1)])
def test_proofs_are_exact_expectations(turns, rolls, payoff, options):
    start = dare(turns=turns, rolls=rolls, payoff=payoff).initial()
    found = report(searched(start, 20_000, **options))
    assert found.is_proved
    assert found.values == pytest.approx((expected(start), -expected(start)), abs=1e-6)
    best = start.play(start.game.actions[found.line[0]])
    assert expected(best) == pytest.approx(expected(start))


def test_a_graded_win_does_not_prove_that_no_move_is_better():
    start = dare(turns=1, rolls=2, payoff="margin").initial()
    network = by_lead(start.game, dare_logit=-1.0)
    first = report(searched(start, 1, network))
    assert first.moves[SAFE].values == pytest.approx((0.1, -0.1))
    assert first.moves[SAFE].is_proved and not first.is_proved
    search = searched(start, 200, network)
    assert report(search).values[0] == pytest.approx(2 * WEIGHTS @ POINTS / 12 / 10)
    assert search.results().policies[0].tolist() == [0, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("leaves", [1, 8])
def test_outcomes_are_visited_by_their_odds_and_their_expectation_is_backed_up(leaves):
    start = dare(turns=40).initial()
    forest = searched(start, 600, leaves=leaves).forest
    nodes = forest.nodes
    roll = children(forest, 0)[DARE]
    outcomes, shares = nodes[children(forest, roll)], WEIGHTS / WEIGHTS.sum()
    assert outcomes["visits"].sum() == nodes[roll]["visits"] > 100
    assert outcomes["visits"] == pytest.approx(shares * nodes[roll]["visits"], abs=2)
    means = outcomes["total"][:, 0] / outcomes["visits"]
    assert nodes[roll]["total"][0] / nodes[roll]["visits"] == pytest.approx(shares @ means)
    assert nodes[0]["total"] == pytest.approx(nodes[children(forest, 0)]["total"].sum(axis=0))
    assert not nodes["pending"].any()


def test_a_search_with_dice_depends_only_on_its_position():
    start = dare(turns=40).initial()
    assert report(searched(start, 9)) == report(searched(start, 9))


def test_long_runs_of_rolls_cost_no_simulations():
    search = searched(dare(turns=20, rolls=6).initial(), 300)
    assert search.simulations == 300


def test_a_tree_that_dice_fill_ends_its_search_whole():
    start = dare(turns=20, rolls=30).initial()
    search = searched(start, 300, by_lead(start.game, dare_logit=30.0, scale=0))
    used = search.forest.nodes[: search.forest.trees[0]["next_node"]]
    assert 100 < search.simulations < 300
    assert used["visits"].all() and not used["pending"].any()


def test_the_luck_of_a_roll_is_its_value_less_the_expectation():
    start, luck = dare(turns=1, payoff="margin").initial(), {}
    for seed in range(40):
        search = searched(start, 50)
        seed_thread(seed)
        moves = np.array([0]), np.array([DARE])
        found = play_moves(start.game.engine, search.forest, *moves, True)
        luck[int(search.forest.states[0, LEAD])] = float(found[0, 0])
    assert luck == pytest.approx({p: (p - WEIGHTS @ POINTS / 12) / 5 for p in POINTS}, abs=1e-6)


def test_luck_is_taken_off_the_value_targets():
    values, luck = np.zeros((3, 1), np.float32), np.float32([[0.25], [-0.5], [0.75]])
    to_td_targets(values, np.zeros(3, np.bool_), luck, np.ones(1), 1.0)
    assert values[:, 0].tolist() == [0.5, 0.75, 0.25]


def self_played(game, network, rounds, **values):
    plan = make_plan(from_values("train", TrainSettings, {"model": {}, **values}), game).selfplay
    return SelfPlay(game, plan, np.random.default_rng(0)).play(network, rounds).games


def test_targets_carry_little_of_the_dices_noise():
    """With a margin for a payoff, all that a lead does not tell of the result is luck."""
    game = dare(turns=6, payoff="margin")
    settings = {"selfplay.td_lambda": 1.0, "search.simulations": 32, "search.proofs": False}
    games = self_played(game, by_lead(game, 5.0, 1 / 30), 500, **settings)
    states, values = games.positions.states, games.positions.values[:, 0]
    results = games.with_finals().finals[:, LEAD] / 30
    exact = np.array([expected(pz.State(game, state)) for state in states[:500]])
    assert np.std(values[:500] - exact) < 0.2 * np.std(results[:500] - exact)


def test_a_million_rolls_in_self_play_fit_their_odds():
    game = dare(turns=40, rolls=8)
    settings = {"selfplay.restarts": 0, "selfplay.games": 64, "search.simulations": 1}
    counts = self_played(game, by_lead(game, 30.0, 0), 3900, **settings).finals[:, COUNTS:].sum(0)
    assert counts.sum() > 1_000_000
    assert chisquare(counts, counts.sum() * WEIGHTS / WEIGHTS.sum()).pvalue > 0.001


def test_a_vector_env_rolls_the_dice_and_can_be_searched():
    game = dare(turns=4, rolls=2, payoff="margin")
    envs, again = pz.vector_env(game, 2000, seed=1), pz.vector_env(game, 2000, seed=1)
    for _ in range(3):
        for each in envs, again:
            each.step(np.full(2000, DARE))
    assert envs.states() == again.states()
    assert set(envs.observe().to_move) == {1}
    counts = sum(state.array[COUNTS:] for state in envs.states())
    assert chisquare(counts, 12_000 * WEIGHTS / WEIGHTS.sum()).pvalue > 0.001
    leads = np.array([state.array[LEAD] for state in envs.states()])
    assert set(pz.search(envs, by_lead(game), 60, explore=False).actions) == {DARE}
    assert envs.step(np.full(2000, SAFE)).returns[:, 0] == pytest.approx((leads - 1) / 40)


def test_nobody_is_asked_to_move_for_chance():
    start = dare().initial().play("dare")
    with pytest.raises(ValueError, match="dice are next"):
        pz.search([start], by_lead(start.game))
    with pytest.raises(ValueError, match="dice are next"):
        pz.agent("random", start.game).choose(start)


def test_random_games_roll_by_the_odds():
    start = dare(turns=2, rolls=12, payoff="margin").initial().play("safe")
    values = pz.agent("rollout:3000", start.game).analyze(start).values
    assert values["dare"] == pytest.approx((WEIGHTS @ POINTS - 1) / 120, abs=0.01)
