import contextlib
import shlex
import sys

import pytest

import pencilzero as pz
from pencilzero.agents.base import ForfeitError
from pencilzero.base.errors import UserError

MOCK = """
import sys, time
log, quirk, *moves = sys.argv[1:]
dropped = 0
def say(text):
    sys.stdout.write(text + ("\\r" if quirk == "cr" else "\\r\\n"))
    sys.stdout.flush()
say("MESSAGE a greeting")
for line in sys.stdin.buffer:
    assert line.endswith(b"\\r\\n")
    line = line.decode().strip()
    if dropped:
        dropped -= 1
        continue
    with open(log, "a") as file:
        print(line, file=file)
    word = line.split()[0]
    if word == "END":
        break
    if line == "START 5" or line == "INFO bad 1":
        say("ERROR not that")
    elif quirk == "plain" and word in ("ABOUT", "RESTART"):
        say("UNKNOWN")
    elif word in ("START", "RESTART"):
        say("OK")
    elif word == "ABOUT" and quirk != "silent":
        say('name="mock"')
    elif word in ("BEGIN", "TURN", "DONE", "PLAY"):
        if (move := moves.pop(0)) == "exit":
            sys.exit(3)
        if move == "hang":
            time.sleep(600)
        say("DEBUG 9,9")
        say(move)
        dropped = 2 * (quirk == "drops")
"""


class Mock:
    """An outside engine that plays set moves, and has one quirk of real engines."""

    def __init__(self, folder):
        self._script, self._log = folder / "an engine.py", folder / "log"
        self._script.write_text(MOCK)

    def __call__(self, game, *moves, quirk="none", form="piskvork"):
        words = sys.executable, "-S", str(self._script), str(self._log), quirk, *moves
        return contextlib.closing(pz.agent(f"{form}:{shlex.join(words)}", game))

    def heard(self, *left_out):
        lines = self._log.read_text().splitlines()
        return [line for line in lines if not line.startswith(("ABOUT", *left_out))]


@pytest.fixture
def mock(tmp_path):
    return Mock(tmp_path)


@pytest.fixture
def game():
    return pz.make("gomoku", free_start=True)


@pytest.mark.parametrize("quirk", ["none", "cr", "drops"])
def test_an_engine_is_sent_the_board_and_then_each_turn(mock, game, quirk):
    with mock(game, "8,8", "1,0", "4,4", quirk=quirk) as agent:
        opening = game.initial().play_all("e5 i9 a1")
        assert agent.choose(opening) == "i1"
        assert agent.choose(opening.play_all("i1 b1")) == "b9"
        assert agent.choose(game.initial()) == "e5"
    heard = mock.heard("INFO", "END")
    assert heard[:2] == ["START 9", "BOARD"]
    assert sorted(heard[2:5]) == ["0,8,2", "4,4,2", "8,0,1"] and heard[3] == "8,0,1"
    assert heard[5:] == ["DONE", "TURN 1,8", "RESTART", "BEGIN"]


@pytest.mark.parametrize(("rule", "code"), [("standard", 1), ("freestyle", 0)])
def test_an_engine_is_told_its_rule_its_time_and_the_set_up(mock, rule, code):
    game = pz.make("gomoku", free_start=True, rule=rule)
    with mock(game, "0,0", form="piskvork(INFO thread_num 1)@50ms") as agent:
        agent.choose(game.initial())
    assert mock.heard() == [
        *["START 9", f"INFO rule {code}", "INFO game_type 1", "INFO timeout_match 0"],
        *["INFO timeout_turn 50", "INFO thread_num 1", "INFO time_left 2147483647", "BEGIN", "END"],
    ]


def test_an_engine_without_restart_is_started_again(mock, game):
    with mock(game, "0,0", quirk="plain") as agent:
        assert [agent.choose(game.initial()) for _ in range(2)] == ["a9", "a9"]
    assert mock.heard("INFO") == ["START 9", "BEGIN", "RESTART", "END", "START 9", "BEGIN", "END"]


def test_an_engine_that_ignores_about_plays_all_the_same(mock, game, monkeypatch):
    monkeypatch.setattr("pencilzero.agents.piskvork._SECONDS_FOR_ABOUT", 0.05)
    with mock(game, "0,0", "1,1", quirk="silent") as agent:
        assert agent.choose(game.initial()) == "a9"
        assert agent.choose(game.initial().play_all("a9 e5")) == "b8"


def test_a_suggestion_is_accepted(mock, game):
    with mock(game, "SUGGEST 2,3", "2,3") as agent:
        assert agent.choose(game.initial()) == "c6"
    assert "PLAY 2,3" in mock.heard()


def test_a_first_stone_that_must_go_on_the_centre_is_not_asked_for(mock):
    game = pz.make("gomoku")
    with mock(game, "0,0") as agent:
        assert agent.choose(game.initial()) == "e5"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("exit", "exited with status 3"),
        ("ERROR no memory", "refused `BOARD`: 'ERROR no memory'"),
        ("4,4", "played 4,4, which is illegal"),
        ("9,-1", "played 9,-1, which is illegal"),
        pytest.param("hang", "its time for a move is 0.01 s", marks=pytest.mark.slow),
    ],
)
def test_a_failing_engine_forfeits(mock, game, answer, reason):
    with mock(game, answer, form="piskvork@10ms") as agent:  # noqa: SIM117
        with pytest.raises(ForfeitError, match=reason):
            agent.choose(game.initial().play("e5"))


def test_what_cannot_be_played_is_refused_at_once(mock, game):
    with pytest.raises(UserError, match="refused `START 5`"):
        mock(pz.make("gomoku", size=5))
    with pytest.raises(UserError, match="refused `INFO bad 1`"):
        mock(game, form="piskvork(INFO bad 1)")
    with pytest.raises(UserError, match="for gomoku only, not hex"):
        mock(pz.make("hex"))
