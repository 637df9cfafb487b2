"""Threads that share one tree make no illegal move, prove nothing false and lose no visit."""

import functools
import math

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.agents.searching import playing_options
from pencilzero.agents.thinking import Control
from pencilzero.envs.core.game import State
from pencilzero.mcts.network import FunctionEvaluator
from pencilzero.mcts.report import report
from pencilzero.mcts.rollout import ROLLOUT_OPTIONS, Rollouts
from pencilzero.mcts.team import Team
from pencilzero.mcts.tree import NONE
from pencilzero.models.families import default_family

THREADS = 6
GAMES = {
    "hex": {"size": 4},
    "connect4": {"rows": 4, "cols": 5},
    "triskelion": {"size": 3},
    "product": {"size": 2, "payoff": "margin"},
    "pig": {"goal": 10},
    "einstein": {},
}
CASES = [
    ("hex", "tables"),
    ("hex", "twins"),
    ("connect4", "twins"),
    ("connect4", "batched"),
    ("triskelion", "rollouts"),
    ("product", "batched"),
    ("pig", "rollouts"),
    ("einstein", "batched"),
]


def team_for(name, kind, nodes, threads=THREADS):
    """Return a team and its evaluator. Its cache is so small that threads fight over the slots."""
    game = pz.make(name, **GAMES[name])
    options = playing_options(game)
    if kind in ("tables", "twins"):
        options = options._replace(transpositions=kind == "twins")
        family = default_family(game).sized_for(game)
        evaluator = family.evaluator(game, family.new_weights(game, 0))
        assert not evaluator.is_batched
    elif kind == "batched":
        inputs, actions = math.prod(game.encoding.shape), len(game.actions)
        weights = np.random.default_rng(0).normal(size=(inputs, actions + game.seats))

        def network(observations):
            outputs = np.sin(observations.reshape(len(observations), -1) @ weights)
            return 2 * outputs[:, :actions], outputs[:, actions:] / 2

        options, evaluator = options._replace(leaves=8), FunctionEvaluator(network)
    else:
        options, evaluator = ROLLOUT_OPTIONS, Rollouts(0)
    return Team(game, options, nodes, 0.001, threads), evaluator


@functools.cache
def exact(state):
    """Return each seat's expected return when all play their best, by plain recursion."""
    if state.is_over:
        return np.array(state.returns)
    if state.to_move == pz.CHANCE:
        return sum(odds * exact(state.play(roll)) for roll, odds in state.chances().items())
    return max((exact(state.play(m)) for m in state.legal_moves()), key=lambda r: r[state.to_move])


def check_tree(team, rng, is_whole):
    """Check every node's counts and proof, and some nodes' moves. Returns the proofs checked.

    A tree `is_whole` if it has never been pruned.
    """
    forest, game = team.search.forest, team.search.game
    nodes = forest.nodes[: forest.trees[0]["next_node"]]
    owners = np.repeat(np.arange(len(nodes)), nodes["edge_count"])
    offsets = np.arange(len(owners)) - np.searchsorted(owners, owners)
    children = forest.edges["child"][nodes["first_edge"][owners] + offsets]
    owners, children = owners[children != NONE], children[children != NONE]
    assert (nodes["parent"][children] == owners).all()
    assert len(children) == (nodes["parent"] != NONE).sum()
    assert not nodes["pending"].any()

    def sum_over_children(figures):
        return np.bincount(owners, figures, len(nodes))

    is_proved, is_roll = nodes["proof"] != 0, nodes["mover"] == pz.CHANCE
    own = nodes["visits"] - sum_over_children(nodes["visits"][children])
    is_open = ~is_proved & (nodes["visits"] > 0)
    twins = forest.twins[: len(nodes)] if forest.has_twins else np.full(len(nodes), NONE)
    later = np.flatnonzero(twins != NONE)
    assert (twins[later] < later).all() and (twins[twins[later]] == NONE).all()
    assert (forest.states[later] == forest.states[twins[later]]).all()
    # A twin is visited from elsewhere too, and may have been while later nodes were still there.
    is_open &= twins == NONE
    if forest.has_twins:
        is_open &= sum_over_children(nodes["visits"][children] > 1) == 0
    assert (own[is_open] >= ~is_roll[is_open]).all()
    if is_whole and not forest.has_twins:
        assert (own[is_open] == ~is_roll[is_open]).all()
        # Away from proofs, which replace a total, it is the children's and the node's own value.
        movers = nodes["mover"].clip(0)
        below = sum_over_children(nodes["total"][children, movers[owners]])
        is_plain = is_open & ~is_roll & (sum_over_children(is_proved[children]) == 0)
        gap = nodes["total"][np.arange(len(nodes)), movers] - below - nodes["estimate"]
        assert (abs(gap[is_plain]) < 1e-4).all()

        returns = forest.exact[children, movers[owners]]
        best = np.full(len(nodes), -2.0)
        np.maximum.at(best, owners, np.where(is_proved[children], returns, -2))
        is_closed = sum_over_children(is_proved[children]) == nodes["edge_count"]
        is_inner = is_proved & (nodes["edge_count"] > 0)
        assert (is_closed | ((best == 1) & ~is_roll))[is_inner].all()
        mine = forest.exact[np.arange(len(nodes)), movers]
        assert (mine == best)[is_inner & ~is_roll].all()

    for child in rng.choice(children, 3):
        parent = nodes[nodes[child]["parent"]]
        edges = forest.edges[parent["first_edge"] :][: parent["edge_count"]]
        state = State(game, forest.states[nodes[child]["parent"]].copy())
        assert set(edges["action"]) <= set(state.legal_actions)
        state = State(game, state.array, edges["action"][edges["child"] == child].item())
        while len(actions := state.narrowed_actions()) == 1:
            state = State(game, state.array, actions[0])
        assert (state.array == forest.states[child]).all()

    proofs = rng.permutation(np.flatnonzero(is_proved & (nodes["edge_count"] > 0)))[:3]
    for index in proofs:
        state = State(game, forest.states[index].copy())
        truth = pz.solve(state, megabytes=16) if game.seats == 2 else exact(state)
        assert forest.exact[index] == pytest.approx(truth, abs=1e-5)
    return len(proofs)


def near_the_end(game, rng):
    """Return a position from the last choices of a random game, where much can be proved."""
    states = [game.initial().after_chance(rng)]
    while not states[-1].is_over:
        states.append(states[-1].play(states[-1].random_move(rng)).after_chance(rng))
    return states[max(len(states) - (3 if game.has_chance else 12), 0)]


def play(team, evaluator, searches, simulations, is_whole):
    """Play games, half at random, until so many searches have been made and checked."""
    game, forest, rng = team.search.game, team.search.forest, np.random.default_rng(0)
    state, proofs = near_the_end(game, rng), 0
    keeps_proofs = is_whole and not forest.has_twins  # A root without its proof begins anew.
    for _ in range(searches):
        size = forest.trees[0]["next_node"]
        is_here = (forest.states[:size] == state.array).all(axis=1)
        inherited = forest.nodes["visits"][:size][is_here].max(initial=1)
        team.run(state.array.copy(), evaluator, Control(None), simulations)
        found, made = report(team.search), forest.trees[0]["simulations"]
        assert forest.nodes[0]["visits"] - made in (inherited, inherited if keeps_proofs else 1)
        assert found.is_proved or simulations - 8 * THREADS <= made <= simulations + THREADS
        assert state.play_all([game.actions[action] for action in found.line]) != state
        proofs += check_tree(team, rng, is_whole)
        move = game.actions[found.line[0]] if rng.random() < 0.5 else state.random_move(rng)
        state = state.play(move).after_chance(rng)
        state = near_the_end(game, rng) if state.is_over else state
    assert proofs > 0 or game.name == "pig"  # Pig can go on for ever, so nothing is proved.


@pytest.mark.parametrize("searches", [12, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "kind"), CASES)
def test_threads_keep_the_tree_sound(name, kind, searches):
    team, evaluator = team_for(name, kind, 100_000)
    play(team, evaluator, searches, 500 if kind == "batched" else 1500, is_whole=True)


@pytest.mark.parametrize("searches", [12, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.parametrize("threads", [1, THREADS])
@pytest.mark.parametrize(("name", "kind"), [("hex", "twins"), ("pig", "rollouts")])
def test_a_search_goes_on_in_a_tree_that_is_too_small_for_it(name, kind, threads, searches):
    team, evaluator = team_for(name, kind, 300, threads)
    play(team, evaluator, searches, 1500, is_whole=False)


def test_a_position_that_is_reached_in_two_ways_is_searched_once():
    team, evaluator = team_for("hex", "twins", 100_000, threads=1)
    forest = team.search.forest
    team.run(team.search.game.initial().array.copy(), evaluator, Control(None), 5000)
    size = forest.trees[0]["next_node"]
    nodes, twins = forest.nodes[:size], forest.twins[:size]
    assert (twins != NONE).mean() > 0.02
    assert (twins[nodes["parent"][1:]] == NONE).all()
    assert (nodes["visits"][twins != NONE] <= nodes["visits"][twins[twins != NONE]]).mean() > 0.9


def test_every_thread_takes_part():
    team, evaluator = team_for("connect4", "tables", 2000, threads=3)
    control = Control(60)

    def stop_when_all_have():
        if all(helper.evaluations for helper in team._helpers):
            control.stop()

    team.run(team.search.game.initial().array.copy(), evaluator, control, look=stop_when_all_have)
    assert all(search.evaluations for search in (team.search, *team._helpers))


def test_an_error_on_any_thread_is_raised_and_the_next_search_is_sound():
    team, evaluator = team_for("connect4", "batched", 10_000)
    calls, start = iter(range(20)), team.search.game.initial().array.copy()

    def failing(observations):
        if next(calls, None) is None:
            raise RuntimeError("out of order")
        return evaluator(observations)

    with pytest.raises(RuntimeError, match="out of order"):
        team.run(start, FunctionEvaluator(failing), Control(None))
    team.run(start, evaluator, Control(None), 300)
    check_tree(team, np.random.default_rng(0), is_whole=True)
