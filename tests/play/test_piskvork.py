import contextlib
import math
import shlex
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.agents.clocked import ClockedAgents
from pencilzero.agents.loading import parse_agent
from pencilzero.arena.matches import play_match
from pencilzero.protocols import piskvork
from pencilzero.protocols.piskvork import PiskvorkEngine
from pencilzero.protocols.piskvork_limits import Limits

MEGABYTE = 2**20
# The engine's stones leave a gap at 3,0 that makes six, and one at 4,5 that makes five.
SIX = [f"{x},0,1" for x in (0, 1, 2, 4, 5)]
FIVE = [f"{x},5,1" for x in range(4)]


@pytest.fixture
def session(monkeypatch):
    monkeypatch.setattr(piskvork, "resident_megabytes", lambda: 200)

    def run(*commands, agent="minimax:1", waited=0.0):
        def load(game, seconds, megabytes):
            run.loaded = game, seconds, megabytes
            return agents(game, None)

        agents = ClockedAgents(parse_agent(agent), 0)
        engine = PiskvorkEngine(pz.make("gomoku", free_start=True, rule="freestyle"), load)
        return list(engine.answers((line, time.perf_counter() - waited) for line in commands))

    return run


def test_a_game_goes_by_turns_and_can_be_taken_back(session):
    commands = "START 9", "INFO folder C:\\a b", "", "turn 0,8\r", "TAKEBACK 0,8", "TAKEBACK 0,8"
    ok, move, *rest = session(*commands, "RESTART", "TURN 0,8", "ABOUT", "END", "ABOUT")
    assert (ok, rest[:4]) == ("OK", ["OK", "ERROR there is no stone at 0,8", "OK", move])
    assert rest[4:] == [f'name="pencilzero", version="{pz.__version__}"']


def test_the_rule_decides_whether_six_win(session):
    board = "BOARD", *SIX, *(f"{x},8,2" for x in (0, 2, 4, 6, 8)), "DONE"
    assert session("START 9", "INFO rule 0", *board) == session("START 9", *board) == ["OK", "3,0"]
    assert session("INFO rule 1", "START 9", *board[:-1], *FIVE, "DONE") == ["OK", "4,5"]
    assert session.loaded[0] == pz.make("gomoku", free_start=True)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.permutations([*FIVE, "0,0,2", "2,0,2", "4,0,2", "6,0,2", "8,8,2"]), st.integers(0, 3))
def test_the_board_may_come_in_any_order_and_with_any_number_of_stones(stones, fewer):
    left_out = [stone for stone in stones if stone.endswith("2")][:fewer]
    game = pz.make("gomoku", free_start=True)
    engine = PiskvorkEngine(game, lambda sized, *_: pz.agent("minimax:1", sized))
    commands = "START 9", "BOARD", *(stone for stone in stones if stone not in left_out), "DONE"
    assert list(engine.answers((line, 0) for line in commands)) == ["OK", "4,5"]


@pytest.mark.parametrize(
    ("commands", "answer"),
    [
        (["START 4"], "ERROR "),
        (["START x"], "ERROR expected size"),
        (["RECTSTART 9,10"], "ERROR the board must be square"),
        (["RECTSTART 6,6"], "OK"),
        (["BEGIN"], "ERROR there is no board yet"),
        (["START 9", "TURN 9,0"], "ERROR 9,0 is off the board"),
        (["START 9", "BOARD", "1,1,1", "1,1,2", "DONE"], "ERROR 1,1 is taken"),
        (["START 9", "BOARD", "1,1,3", "DONE"], "ERROR the stone at 1,1 must be 1 or 2"),
        (["START 9", "BOARD", *FIVE, "4,5,1", "DONE"], "ERROR the game is over"),
        (["START 9", "INFO rule 4", "BEGIN"], "ERROR pencilzero does not play Renju"),
        (["START 9", "INFO rule 9", "BEGIN"], "ERROR pencilzero does not play Caro"),
        (["START 9", "INFO rule 3", "BEGIN"], "ERROR pencilzero does not play continuous"),
        (["START 9", "INFO max_memory 83886080", "BEGIN"], "ERROR max_memory is too small"),
        (["START 9", "SWAP2BOARD", "7,7", "8,7", "DONE"], "UNKNOWN "),
    ],
)
def test_what_cannot_be_done_has_one_answer_that_says_why(session, commands, answer):
    *earlier, last = session(*commands)
    assert last.startswith(answer) and earlier == ["OK"] * (len(commands) > 1)


def test_the_search_gets_the_memory_that_the_process_leaves(session, caplog):
    session("START 9", f"INFO max_memory {350 * MEGABYTE}", "BEGIN")
    assert session.loaded[1:] == (None, 126)
    session("START 9", "INFO max_memory 0", "BEGIN")
    assert session.loaded[2] is None
    session("START 9", f"INFO max_memory {80 * MEGABYTE}", "INFO game_type 0", "BEGIN")
    assert session.loaded[2] == 8 and "needs 233 MB" in caplog.text


def test_the_time_for_which_the_manager_has_waited_counts_against_that_move_alone(session):
    commands = "START 9", "INFO timeout_turn 1000000", "TURN 0,0"
    session(*commands, waited=900)
    assert session.loaded[1] <= 90
    session(*commands, "TURN 8,8", waited=900)
    assert session.loaded[1] > 800


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [
        (Limits(), None),
        (Limits(1000), 0.89),
        (Limits(0), 0.001),
        (Limits(1000, 0, -5), 0.89),
        (Limits(None, None, 2**31 - 1), None),
        (Limits(30_000, 180_000), 8.09),
        (Limits(30_000, 180_000, 20_000), 0.89),
        (Limits(30_000, 180_000, -5), 0.001),
    ],
)
def test_the_limits_set_the_time_of_a_search(limits, seconds):
    assert limits.allowance(0, 0) == pytest.approx(seconds)


@given(st.integers(100, 30_000), st.integers(5000, 600_000), st.floats(0, 3))
def test_an_engine_that_takes_all_of_its_allowance_never_loses_on_time(turn, match, start_up):
    limits, used = Limits(turn, match), 0.0
    for made, spent in enumerate([start_up, *[0.005] * 199]):
        seconds = spent + limits.allowance(spent, 200 - made)
        assert seconds <= turn / 1000 or math.isclose(seconds, spent + 0.001)
        limits.spend(seconds)
        used += seconds
    assert used < match / 1000


@pytest.mark.parametrize("description", ["zoo@1s", "best", "minimax:1s"])
def test_a_new_time_keeps_the_agent_and_its_tree(description):
    agents = ClockedAgents(parse_agent(description), 0)
    game = pz.make("gomoku")
    first = agents(game, 0.5, 16)
    assert agents(game, 0.25, 16) is first and first.seconds == 0.25
    assert agents(game, None, 16) is first and first.seconds == 1
    assert agents(game, None, 32) is not first


@pytest.mark.slow
def test_only_answers_and_messages_are_written_as_piskvork_also_reads_standard_error():
    command = [sys.executable, "-c", "from pencilzero.cli import pbrain; pbrain()"]
    commands = b"START 20\r\nINFO timeout_turn 0\r\nBEGIN\r\nEND\r\n"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    lines = subprocess.run(command, input=commands, check=True, **pipes).stdout.splitlines()
    ok, move = (line for line in lines if not line.startswith(b"MESSAGE "))
    assert ok == b"OK" and all(0 <= int(n) < 20 for n in move.split(b","))
    assert any(b"not on size=20" in line for line in lines)


@pytest.mark.slow
def test_our_own_engine_as_an_outside_one():
    game = pz.make("gomoku", free_start=True)
    command = shlex.join([sys.executable, "-m", "pencilzero", "piskvork", "agent=minimax:2"])
    with contextlib.closing(pz.agent(f"piskvork:{command}", game)) as outside:
        records = play_match(game, {"outside": outside, "random": pz.agent("random", game)}, 3)
    assert [r["returns"][r["seats"].index("outside")] for r in records] == [1] * 6
