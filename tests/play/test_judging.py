"""Hints and reviews where a game is lost."""

import io
import json
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.agents.base import Agent, Analysis
from pencilzero.commands.starting import StartSettings
from pencilzero.play.annotating import annotated_page
from pencilzero.play.judging import Judge, explain_losses
from pencilzero.records.record import Record

SAMPLES = Path(__file__).parent / "samples/version2"
UNSOLVABLE_SUDOKU = "env=sudoku", "env.puzzle=12.....3........", "env.any_order=true"


class Gloomy(Agent):
    """It prefers the first move, gives the mover 5%, and has proved only that `won` are won."""

    def __init__(self, game, won=()):
        super().__init__(game)
        self.won = won

    def _choose(self, states, seeds):
        return [state.legal_actions[0] for state in states]

    def _analyze(self, state):
        moves, is_won = state.legal_moves(), state in self.won
        value = (1.0 if is_won else -0.9) * (-1) ** state.to_move
        shares = dict.fromkeys(moves, 1 / len(moves))
        return Analysis(
            shares,
            dict.fromkeys(moves, 0),
            {},
            (value, -value)[: self.game.seats],
            moves[:1],
            {},
            is_won,
        )


@pytest.fixture
def hint(cli, monkeypatch):
    def ask(*arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("hint\n"))
        return cli("play", "seat=all", *arguments)

    return ask


def test_ignoring_three_in_a_column_is_a_mistake(cli, tmp_path):
    page = tmp_path / "game.html"
    said = cli("review", "env=connect4", "moves=444745464", "agent=zoo@16", f"out={page}")
    for text in said, page.read_text("utf-8"):
        assert "8. White played 6, which loses at once; better was 4." in text


def test_the_judges_own_choice_is_a_mistake_if_it_loses_at_once():
    state = pz.make("connect4").initial().play_all("4 4 4 7 4 5 4")
    verdict = Judge(Gloomy(state.game), "gloomy").review(state, "1")
    assert (verdict["is_mistake"], verdict["loses_at_once"], verdict["better"]) == (True, True, "4")


@pytest.mark.parametrize(("losing", "better"), [("1", "2"), ("123", "4"), ("1234567", None)])
def test_a_step_into_a_proved_loss_is_a_mistake_if_it_could_be_avoided(losing, better):
    state = pz.make("connect4").initial()
    judge = Judge(Gloomy(state.game, [state.play(move) for move in losing]), "gloomy")
    verdict = judge.review(state, "1")
    assert (verdict["is_mistake"], verdict.get("better")) == (better is not None, better)


def test_a_loser_with_no_mistake_is_shown_the_largest_drop():
    record = Record.of(pz.make("nim", heaps=[3, 3]).initial(), ["1:1", "2:1"] * 3)
    chances = 0.4, 0.4, 0.3, 0.25, 0.1, 0, 0
    outlooks = [{"chances": [own, 1 - own], "is_proved": own == 0} for own in chances]
    (sentence,) = explain_losses(record, outlooks, mistaken=[1])
    assert sentence.startswith("First made no clear mistake")
    assert sentence.endswith("after move 3 (1:1), from 30% to 10%.")
    assert list(explain_losses(record, outlooks, mistaken=[0])) == []


def test_a_game_that_was_lost_from_the_start_is_called_so(cli, tmp_path):
    page = tmp_path / "game.html"
    said = cli("review", "env=nim", "env.heaps=[2,2]", "moves=1:1 2:1 1:1 2:1", f"out={page}")
    for text in said, page.read_text("utf-8"):
        assert "For First, the game was lost from the start." in text


def test_a_hint_resists_and_says_that_the_game_is_lost(hint):
    said = hint("env=connect4", "moves=435355765463", "agent=perfect")
    assert "Hint: 3\nThe game is lost against best play." in said


def test_an_agent_that_gives_moves_only_still_gives_hints(hint, tmp_path, monkeypatch):
    code = "class Last:\n    def choose(self, state):\n        return state.legal_moves()[-1]\n"
    (tmp_path / "last_move.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    assert "Hint: 7" in hint("env=connect4", "agent=py:last_move.Last")


def test_a_sudoku_with_no_solution_is_not_blamed_on_the_player(cli, hint):
    played = *UNSOLVABLE_SUDOKU, "moves=a1:2", "agent=minimax:1"
    advice, review = hint(*played), cli("review", *played)
    assert "This puzzle has no solution" in advice and "Hint:" not in advice
    assert "This puzzle has no solution" in review and "no mistake" in review


def test_hints_solve_houses_and_a_review_finds_the_wrong_step():
    game = pz.make("houses", rows=6, cols=6, pairs=5)
    judge, record, wrong = Judge(Gloomy(game), "gloomy", 600), Record.of(game.initial(), []), 0
    while not (state := record.state).is_over:
        for move in state.legal_moves():
            spoils = pz.solve(state.play(move)) != (1,)
            assert judge.review(state, move)["is_mistake"] == spoils
            wrong += spoils
        record = record.play(judge.hint(record)["move"])
    assert record.state.returns == (1,) and wrong


def test_a_stored_review_of_version_1_is_still_put_into_words():
    review = json.loads((SAMPLES / "review.json").read_text())
    assert review["format_version"] == 1
    record = StartSettings(record=str(SAMPLES / "game.sgf")).start()
    assert "perfect finds" in annotated_page(record, review)


def test_a_wrong_digit_is_mended_in_its_own_cell():
    start = pz.make("sudoku", size=4, any_order=True).initial()
    wrong = [move for move in start.legal_moves() if pz.solve(start.play(move)) != (1,)]
    judge = Judge(Gloomy(start.game), "gloomy")
    better = [judge.review(start, move)["better"] for move in wrong]
    assert len({move[:2] for move in wrong}) > 1
    assert [move[:2] for move in better] == [move[:2] for move in wrong]
