import json
from statistics import fmean

import pytest

import pencilzero as pz
from pencilzero.arena import balanced
from pencilzero.arena.balanced import EVEN, BalancedBook, imbalance
from pencilzero.arena.openings import Book
from pencilzero.base.errors import UserError

SETTINGS = {"env": "connect4", "opening_moves": "balanced", "workers": 1}


def openings_in(results):
    return {g["opening"]: tuple(g["moves"][: g["opening_moves"]]) for g in results.games}


def test_balanced_openings_are_distinct_and_far_more_even_than_random_ones():
    game = pz.make("connect4")
    book = BalancedBook(Book(balanced=True), game, [], [])
    even, random = ([b.opening(game, (), n).state for n in range(8)] for b in (book, Book()))
    assert len(set(even)) == 8
    judge, deeper = pz.agent("zoo@2000", game), pz.agent("zoo@4000", game)
    assert all(imbalance(judge, state) < EVEN for state in even)
    gaps = [fmean(imbalance(deeper, state) for state in states) for states in (even, random)]
    assert gaps[0] < gaps[1] / 2


def test_without_a_network_they_do_not_depend_on_the_order_of_asking(monkeypatch):
    monkeypatch.setattr(balanced, "strongest", lambda game, runs: None)
    game = pz.make("connect4")
    forward, backward = (BalancedBook(Book(balanced=True), game, [], []) for _ in range(2))
    first = [forward.opening(game, (), n) for n in range(3)]
    assert [backward.opening(game, (), n) for n in (2, 1, 0)] == first[::-1]


def test_a_newcomer_plays_the_logged_openings_whoever_judges_by_then(tmp_path, monkeypatch):
    before = openings_in(pz.tournament(["random", "minimax:1"], games=4, out=tmp_path, **SETTINGS))
    stored = json.loads((tmp_path / "tournament.json").read_text())
    assert stored["openings"]["opening_moves"] == "balanced"
    monkeypatch.setattr(balanced, "strongest", lambda game, runs: None)
    after = pz.tournament(["minimax:2"], out=tmp_path, workers=1)
    assert len(after.games) == 12
    assert all(before[g["opening"]] == tuple(g["moves"][: g["opening_moves"]]) for g in after.games)
    with pytest.raises(UserError, match='opening_moves="balanced", not 2'):
        pz.tournament(["random"], out=tmp_path, opening_moves=2)


def test_a_game_without_even_openings_says_so(caplog):
    game = pz.make("connect4", rows=4, cols=4)
    late = Book(positions=(("x o x .\no x o .\no x o x\nx o x o", 0),), balanced=True)
    assert not BalancedBook(late, game, [], []).opening(game, (), 0).state.is_over
    assert "Even openings are rare" in caplog.text


def test_another_word_is_refused():
    with pytest.raises(UserError, match="a whole number or balanced, not 'even'"):
        pz.tournament(["random", "random"], env="connect4", opening_moves="even")
