import functools
import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.solvers import search as search_module
from pencilzero.solvers.alpha_beta import WIN
from pencilzero.solvers.search import Search

GAMES = {
    "turns alternate": ("connect4", {"rows": 4, "cols": 5}, 5),
    "extra turns": ("dots_and_boxes", {"rows": 2, "cols": 2}, 4),
    "three seats": ("triskelion", {"size": 3}, 3),
    "one seat": ("sudoku", {"size": 4, "any_order": True}, 3),
    "a position recurs at other depths": ("nim", {"heaps": [2, 3, 4]}, 6),
}


@functools.cache
def plain_minimax(state, hero, depth):
    if state.is_over:
        result = state.returns[hero]
        if result == 1 or (result < 0 and state.game.seats > 1):
            return (WIN + depth) * (1 if result == 1 else -1)
        return round(WIN * result)
    if depth == 0:
        return int(WIN * state.heuristic(hero))
    best = max if state.to_move == hero else min
    return best(plain_minimax(state.play(move), hero, depth - 1) for move in state.legal_moves())


def move_scores(state, depth):
    moves = state.legal_moves()
    return {move: plain_minimax(state.play(move), state.to_move, depth - 1) for move in moves}


def random_game(game, seed):
    rng, state, states = np.random.default_rng(seed), game.initial(), []
    while not state.is_over:
        states.append(state)
        state = state.play(rng.choice(state.legal_moves()))
    return states


@functools.cache
def lasting_search(name, megabytes):
    return Search(pz.make(GAMES[name][0], **GAMES[name][1]), megabytes)


@pytest.mark.parametrize("kind", GAMES)
@given(data=st.data(), seed=st.integers(0, 20), megabytes=st.sampled_from([0.001, 8]))
def test_scores_are_those_of_plain_minimax_whatever_the_table_holds(kind, data, seed, megabytes):
    name, options, deepest = GAMES[kind]
    game = pz.make(name, **options)
    state = data.draw(st.sampled_from(random_game(game, seed)))
    depth, hero = data.draw(st.integers(1, deepest)), data.draw(st.integers(0, game.seats - 1))
    verdict = lasting_search(kind, megabytes).run(state, hero, depth, seed=seed)
    assert verdict.score == plain_minimax(state, hero, depth)
    assert verdict.score == plain_minimax(state.play(game.actions[verdict.action]), hero, depth - 1)


@pytest.mark.parametrize("kind", GAMES)
def test_the_agent_chooses_and_rates_moves_as_plain_minimax_does(kind):
    name, options, depth = GAMES[kind]
    game = pz.make(name, **options)
    agent = pz.agent(f"minimax:{depth}", game)
    for state in random_game(game, 1) + random_game(game, 2):
        scores = move_scores(state, depth)
        assert scores[agent.choose(state)] == max(scores.values())
        analysis = agent.analyze(state)
        assert analysis.values == {m: np.clip(score / WIN, -1, 1) for m, score in scores.items()}
        assert scores[analysis.line[0]] == max(scores.values())
        assert analysis.line[0] == next(iter(analysis.values))
        state.play_all(analysis.line)


@pytest.mark.parametrize("kind", ["turns alternate", "extra turns"])
def test_what_analysis_calls_proved_is_so(kind):
    game = pz.make(GAMES[kind][0], **GAMES[kind][1])
    agent, proved = pz.agent("minimax:5", game), set()
    for state in itertools.chain(*(random_game(game, seed) for seed in range(8))):
        analysis = agent.analyze(state)
        for move, value in analysis.proved.items():
            assert value == pz.solve(state.play(move))[state.to_move]
            proved.add(value)
        assert not analysis.is_proved or analysis.value == pz.solve(state)
    assert proved == {-1, 0, 1}


@pytest.mark.parametrize("kind", GAMES)
def test_a_move_depends_only_on_its_state_and_seed(kind):
    name, options, depth = GAMES[kind]
    game = pz.make(name, **options)
    states = [state for seed in range(4) for state in random_game(game, seed)]
    seeds = list(range(len(states)))
    alone = [
        pz.agent(f"minimax:{depth}", game, seed=9).choose_many([state], [seed])[0]
        for state, seed in zip(states, seeds)
    ]
    assert pz.agent(f"minimax:{depth}", game).choose_many(states[::-1], seeds[::-1]) == alone[::-1]


def test_ties_fall_evenly():
    game = pz.make("nim", heaps=[3, 3, 3])
    moves = pz.agent("minimax:2", game).choose_many([game.initial()] * 1800, range(1800))
    counts = [moves.count(move) for move in game.actions]
    assert min(counts) > 150
    assert max(counts) < 250


def test_it_wins_at_once_and_loses_late():
    game = pz.make("connect4")
    agent = pz.agent("minimax:1000", game)
    assert agent.choose(game.initial().play_all("445566")) in ("3", "7")
    nim = pz.make("nim", heaps=[3, 3])
    assert set(pz.agent("minimax:9", nim).choose_many([nim.initial()] * 20)) == {"1:1", "2:1"}


@pytest.mark.parametrize("ticks", [1, 3, 8, 20, 50])
def test_a_search_cut_short_by_the_clock_still_parries(monkeypatch, ticks):
    clock = itertools.count()
    monkeypatch.setattr(search_module, "time", SimpleNamespace(perf_counter=clock.__next__))
    game = pz.make("connect4")
    verdict = Search(game, 1).deepen(game.initial().play_all("17171"), 42, deadline=10 + ticks)
    assert game.actions[verdict.action] == "1"
    assert not verdict.is_proved


def test_the_clock_cuts_short_even_the_first_move_deep_but_no_win_is_missed():
    game = pz.make("hex", size=26)
    search, start = Search(game, 1), game.initial()
    verdicts = [search.deepen(start, 9, seed=seed, deadline=0) for seed in range(1, 21)]
    assert search.nodes < len(start.legal_actions)
    assert not any(verdict.is_proved for verdict in verdicts)
    assert len({game.actions[verdict.action][1:] for verdict in verdicts}) > 5  # Of the rows.
    almost = start.play_all(f"{col}{row}" for row in range(1, 26) for col in "ma")
    verdict = search.deepen(almost, 9, seed=1, deadline=0)
    assert verdict.is_proved and almost.play(game.actions[verdict.action]).returns == (1, -1)


def test_a_timed_agent_plays_and_analyses():
    game = pz.make("connect4")
    agent, state = pz.agent("minimax:5ms", game), game.initial().play_all("121212")
    assert agent.timed
    assert not pz.agent("minimax:2", game).timed
    assert agent.choose(state) == "1"
    assert agent.analyze(state).proved["1"] == 1
    assert agent.choose(game.initial()) in game.actions
