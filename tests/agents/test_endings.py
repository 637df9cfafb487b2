"""Agents win soonest and resist longest."""

import functools

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.mcts.endings import loses_at_once
from pencilzero.solvers.sampling import every_position

LOST = " ".join("435355765463")
"""Black has lost this game of Connect 4, but only 3 stops the next move from winning."""


@functools.cache
def merit(state, move):
    """The mover's return, and then its pace: a win is better soon, and a loss late."""
    after = state.play(move)
    if after.is_over:
        return after.returns[state.to_move], 0
    value, length = max(merit(after, reply) for reply in after.legal_moves())
    return -value, value * (abs(length) + 1)


@pytest.mark.parametrize(
    "name", ["best@250ms", "perfect", "minimax:4", "zoo@16", "zoo@200", "rollout:20"]
)
def test_the_only_block_is_played_and_advised_in_a_lost_position(name):
    state = pz.make("connect4").initial().play_all(LOST)
    agent = pz.agent(name, state.game)
    assert agent.choose(state) == agent.analyze(state).line[0] == "3"


@pytest.mark.parametrize("name", ["best@60s", "perfect", "minimax:9"])
def test_exact_agents_keep_the_pace_of_brute_force(name):
    game = pz.make("nim", heaps=[2, 3, 4])
    agent = pz.agent(name, game)
    for state, *_ in every_position(game):
        best = max(merit(state, move) for move in state.legal_moves())
        assert merit(state, agent.choose(state)) == best
        assert merit(state, agent.analyze(state).line[0]) == best


@pytest.mark.parametrize("name", ["zoo@8", "rollout:10"])
def test_a_search_with_a_result_in_sight_overlooks_no_ending(name):
    game, rng, checked = pz.make("connect4"), np.random.default_rng(0), 0
    agent = pz.agent(name, game)
    for _ in range(20):
        state = game.initial()
        while not state.is_over:
            moves, found = state.legal_moves(), agent.analyze(state)
            wins = {move for move in moves if wins_now(state, move)}
            safe = {move for move in moves if not allows_a_win(state, move)}
            assert safe == {move for move in moves if not loses_at_once(state, move)}
            if any(found.proved.values()):
                assert found.line[0] in (wins or safe or moves)
                checked += 1
            state = state.play(rng.choice(moves))
    assert checked > 20


def wins_now(state, move):
    after = state.play(move)
    return after.is_over and after.returns[state.to_move] == 1


def allows_a_win(state, move):
    after = state.play(move)
    return any(wins_now(after, reply) for reply in after.legal_moves())
