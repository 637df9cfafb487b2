"""Every loop that plays a game stops, and blames the game, when it outlasts `longest`."""

import pytest

import pencilzero as pz
from pencilzero.arena.matches import play_match
from pencilzero.play.terminal import TerminalGame
from pencilzero.records.record import Record


def too_short(name, **options):
    """A game that declares fewer moves than it takes, which is all that an endless one does."""
    game = pz.make(name, **options)
    game.longest = 2
    return game


def test_a_match_stops_and_forfeits_nobody():
    game = too_short("connect4")
    with pytest.raises(ValueError, match="longest"):
        play_match(game, {name: pz.agent("random", game) for name in "ab"}, 2)


class First:
    def choose(self, state):
        return state.legal_moves()[0]


def test_a_py_agent_is_not_blamed_either(monkeypatch):
    game = too_short("connect4")
    monkeypatch.setattr("pencilzero.agents.python.import_named", lambda name: First)
    with pytest.raises(ValueError, match="longest"):
        play_match(game, {name: pz.agent("py:mine.First", game) for name in "ab"}, 2)


def test_agents_in_the_terminal_stop():
    game = too_short("connect4")
    table = TerminalGame(Record.of(game.initial()), [], *[lambda: pz.agent("random", game)] * 2)
    with pytest.raises(ValueError, match="longest"):
        table.play()


def test_gymnasium_does_not_take_it_for_an_illegal_action():
    env = pz.gym_env(too_short("sudoku", size=4))
    env.reset()
    with pytest.raises(ValueError, match="longest"):
        for _ in range(3):
            env.step(env.position.legal_actions[0])
