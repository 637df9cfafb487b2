"""Dice and graded returns, against plain recursion over games that are random graphs."""

import collections
import functools
import itertools
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero import kit
from pencilzero.envs.core.game import Game
from pencilzero.solvers.errors import TooLarge, Unsolvable
from pencilzero.solvers.search import Search
from pencilzero.solvers.solve import Solver
from pencilzero.solvers.stack import TO_THE_END

(NODE,) = kit.fields(1)
NODES, WIDTH, REACH, NO_EDGE = 60, 4, 9, -1
close = functools.partial(pytest.approx, abs=1e-11)


class Graph(NamedTuple):
    after: kit.Table  # [nodes, actions]
    mover: kit.Table
    weight: kit.Table  # [nodes, actions]
    worth: kit.Table  # [nodes, seats], in hundredths


@kit.compiled
def legal(state, t, mask):
    for action in range(len(mask)):
        mask[action] = t.after[state[NODE], action] != NO_EDGE


@kit.compiled
def apply(state, t, action):
    state[NODE] = t.after[state[NODE], action]
    state[kit.MOVER] = t.mover[state[NODE]]
    if t.after[state[NODE], 0] == NO_EDGE:
        kit.tie(state)


@kit.compiled
def encode(state, t, planes):
    planes[0, state[NODE]] = 1


@kit.compiled
def worth(state, t, seat):
    return t.worth[state[NODE], seat] / 100


@kit.compiled
def odds(state, t, action):
    return float(t.weight[state[NODE], action])


class Maze(kit.Rules):
    """Every move leads a few nodes on, so positions recur in other lines and at other depths."""

    seed: int = kit.option(0, "which graph")
    players: int = kit.option(2, "seats")
    dice: bool = kit.option(True, "whether chance moves")
    coarse: bool = kit.option(False, "whether every game is won or lost, which makes many ties")
    loop: bool = kit.option(False, "whether each roll may lead back to the start")

    name = "maze"
    hooks = kit.Hooks(legal, apply, encode, worth, odds, worth)

    @property
    def seats(self):
        return self.players

    @functools.cached_property
    def graph(self):
        rng, nodes = np.random.default_rng(self.seed), np.arange(NODES)
        is_end = (nodes >= NODES - REACH) | (rng.random(NODES) < 0.12) & (nodes > 0)
        after = nodes[:, None] + rng.integers(1, REACH + 1, (NODES, WIDTH))
        after[np.arange(WIDTH) >= rng.integers(1, WIDTH + 2, (NODES, 1))] = NO_EDGE
        mover = rng.integers(0, self.seats, NODES)
        mover[(rng.random(NODES) < 0.45) & self.dice] = kit.CHANCE
        if self.loop:
            after[mover == kit.CHANCE, 0] = 0
        after[is_end] = NO_EDGE
        worth = rng.integers(-99, 100, (NODES, self.seats))
        if self.coarse:
            worth[is_end] = np.where(worth[is_end] > 0, 100, -100)
        if self.seats == 2:
            worth[:, 1] = -worth[:, 0]
        return Graph(after, mover, rng.integers(1, 7, (NODES, WIDTH)), worth)

    def tables(self):
        return self.graph

    def setup(self):
        state = kit.blank(NODE + 1)
        state[kit.MOVER] = self.graph.mover[0]
        return state

    def actions(self):
        return list("abcd")

    def outcomes(self):
        return self.actions() if self.dice else ()

    def longest(self):
        return NODES

    def encoding(self):
        return kit.Encoding(["node"], (NODES,))


def mazes(seats):
    options = {"seed": st.integers(0, 10**6), "dice": st.booleans(), "coarse": st.booleans()}
    return st.builds(Maze, players=st.sampled_from(seats), **options).map(Game)


def unfinished(game):
    states = [game.initial()]
    for state in states:
        after = dict.fromkeys(map(state.play, state.legal_moves()))
        states += [child for child in after if not child.is_over and child not in states]
    return states


def choices(game):
    return [state for state in unfinished(game) if state.to_move != pz.CHANCE]


@functools.cache
def plain(state, hero, depth=NODES):
    """Expectiminimax, in which a roll and the move after it are one step."""
    if state.is_over:
        return state.returns[hero]
    if depth == 0:
        guess = state.heuristic(hero)
        return guess / max(state.game.seats - 1, 1) if guess < 0 else guess
    after = {move: state.play(move) for move in state.legal_moves()}
    if state.to_move != pz.CHANCE:
        best = max if state.to_move == hero else min
        return best(plain(child, hero, depth - 1) for child in after.values())
    return sum(
        chance * plain(after[move], hero, depth - (after[move].to_move == pz.CHANCE))
        for move, chance in state.chances().items()
    )


@settings(max_examples=80)
@given(game=mazes([1, 2, 2, 2, 3]), seed=st.integers(0, 3), megabytes=st.sampled_from([0.001, 1]))
def test_scores_are_those_of_plain_expectiminimax_whatever_the_table_holds(game, seed, megabytes):
    search, states, rng = Search(game, megabytes), unfinished(game), np.random.default_rng(seed)
    for _ in range(25):
        state, hero = states[rng.integers(len(states))], int(rng.integers(game.seats))
        depth = int(rng.integers(1, 8))
        verdict = search.run(state, hero, depth, seed=seed)
        assert verdict.score == close(plain(state, hero, depth))
        if verdict.is_proved:
            assert verdict.score == close(plain(state, hero))
        if state.to_move != pz.CHANCE:
            after = state.play(game.actions[verdict.action])
            assert plain(after, hero, depth - 1) == close(verdict.score)


@given(game=mazes([1, 2, 3]), depth=st.integers(1, 5))
def test_the_agent_chooses_and_rates_moves_as_plain_expectiminimax_does(game, depth):
    agent, states = pz.agent(f"minimax:{depth}", game), choices(game)[:8]
    moves = agent.choose_many(states, range(len(states)))
    for seed, (state, move) in enumerate(zip(states, moves)):
        values = {m: plain(state.play(m), state.to_move, depth - 1) for m in state.legal_moves()}
        assert values[move] == close(max(values.values()))
        analysis = agent.analyze(state)
        assert analysis.values == close(values)
        state.play_all(analysis.line)
        assert pz.agent(f"minimax:{depth}", game).choose_many([state], [seed]) == [move]


@settings(max_examples=20)
@given(game=mazes([1, 2]), megabytes=st.sampled_from([0.001, 1]))
def test_the_solver_gives_expected_returns_and_perfect_keeps_them(game, megabytes):
    solver, perfect = Solver(game, megabytes=megabytes), pz.agent("perfect", game)
    for state in unfinished(game):
        assert solver.returns(state) == close([plain(state, seat) for seat in range(game.seats)])
    for state in choices(game)[:8]:
        mover, analysis = state.to_move, perfect.analyze(state)
        values = {move: plain(state.play(move), mover) for move in state.legal_moves()}
        assert dict(solver.move_values(state)) == close(values) == analysis.proved
        for move in perfect.choose(state), solver.best_move(state), analysis.line[0]:
            assert values[move] == close(plain(state, mover))


@functools.cache
def all_outlooks(state):
    """Every vector of returns that selfish play gives under some way to break ties."""
    if state.is_over:
        return {state.returns}
    found = set()
    for picked in itertools.product(*(all_outlooks(state.play(m)) for m in state.legal_moves())):
        if state.to_move == pz.CHANCE:
            found.add(tuple(np.dot(list(state.chances().values()), picked).round(13)))
        else:
            best = max(returns[state.to_move] for returns in picked)
            found |= {returns for returns in picked if returns[state.to_move] > best - 1e-11}
    return found


def test_more_seats_are_solved_where_no_tie_matters():
    tally = collections.Counter()
    for seed, seats, coarse in itertools.product(range(6), (3, 4), (False, True)):
        game = Game(Maze(seed=seed, players=seats, coarse=coarse))
        solver = Solver(game)
        for state in [state for state in unfinished(game) if state.array[NODE] >= 40 * coarse]:
            outlooks = np.array(list(all_outlooks(state)))
            is_defined = np.ptp(outlooks, axis=0).max() < 1e-11
            try:
                returns = solver.returns(state)
            except Unsolvable as error:
                assert "same to it, but not to the others" in str(error)
                tally["refused with a value" if is_defined else "refused"] += 1
            else:
                assert is_defined and returns == close(outlooks[0])
                tally["solved"] += 1
                if state.to_move != pz.CHANCE:
                    assert solver.returns(state.play(solver.best_move(state))) == close(returns)
    # A range for each seat forgets which returns go together, so it errs on the safe side.
    assert tally["solved"] > 100 and tally["refused"] > max(5, tally["refused with a value"])


@pytest.mark.parametrize("seats", [1, 2, 3])
def test_a_game_that_repeats_without_a_limit_is_refused_with_that_cause(seats):
    with pytest.raises(ValueError, match="can repeat a position and sets no limit"):
        pz.solve(Game(Maze(seed=1, players=seats, loop=True)).initial())


@pytest.mark.parametrize("game", [Game(Maze(seed=3)), pz.make("connect4", rows=3, cols=4)], ids=str)
def test_a_search_that_is_cut_short_goes_on_where_it_stopped(game):
    whole, sliced, calls = Solver(game), Solver(game, nodes=7), 0
    expected = whole.returns(game.initial())
    while True:
        try:
            assert sliced.returns(game.initial()) == expected
            break
        except TooLarge:
            calls += 1
    assert calls > 3
    assert sliced.nodes_searched == whole.nodes_searched


@pytest.mark.parametrize("name", ["pig", "connect4"])
def test_a_search_can_be_stopped_and_still_gives_a_move(name):
    game = pz.make(name)
    search, asked = Search(game, 1), itertools.count()
    state = game.initial().play("4")
    search.is_stopped = lambda: next(asked) >= 8
    assert search.deepen(state, game.longest).action in state.legal_actions
    assert search.run(state, 0, TO_THE_END) is None
    assert search.rate_moves(state, game.longest)[1] < 3
