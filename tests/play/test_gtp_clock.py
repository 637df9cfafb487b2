import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.agents.loading import Effort, parse_agent
from pencilzero.protocols.gtp import GtpEngine
from pencilzero.protocols.gtp_clock import GtpClock


def time_given(*commands):
    """The seconds of the agent that makes Black's first move on a board of nine cells."""
    given = []

    def load(game, seconds):
        given.append(seconds)
        return pz.agent("random", game)

    answers = list(GtpEngine(pz.make("hex", size=3), load).answers([*commands, "genmove b"]))
    assert all(answer.startswith("=") for answer in answers)
    return given[-1]


@pytest.mark.parametrize(
    ("commands", "seconds"),
    [
        ([], None),
        (["time_settings 0 1 0"], None),
        (["time_settings 60 0 0", "time_settings 0 1 0"], None),
        (["time_settings 0 5 1"], 4.5),
        (["time_settings 0 10 2"], 4.5),
        (["time_settings 80 0 0"], 9),
        (["time_settings 40 5 1"], 9),
        (["time_settings 80 0 0", "time_left black 10 0"], 1.125),
        (["time_settings 80 0 0", "time_left white 10 0"], 9),
        (["time_settings 80 0 0", "time_left black 10 0", "clear_board"], 9),
        (["time_settings 80 30 5", "time_left b 5 2"], 2.25),
        (["time_left b 10"], 1.125),
        (["time_left b -3 0"], 0.001),
    ],
)
def test_the_clock_sets_the_agents_time(commands, seconds):
    assert time_given(*commands) == pytest.approx(seconds)


@given(st.integers(0, 600), st.integers(1, 60), st.integers(1, 25), st.booleans())
def test_an_agent_that_takes_all_of_its_allowance_never_loses_on_time(main, period, moves, sudden):
    """The count is kept here as a referee would keep it."""
    main, period, moves = (main + 5, 0, 0) if sudden else (main, period, moves)
    clock, main_left, left, due = GtpClock.set_to(main, period, moves), main, period, moves
    for empty_points in range(121, 0, -2):
        clock.spend(seconds := clock.allowance(empty_points))
        if seconds < main_left:
            main_left -= seconds
            continue
        main_left, left, due = 0, left - (seconds - main_left), due - 1
        assert left > 0
        left, due = (left, due) if due else (period, moves)


@pytest.mark.parametrize(
    ("agent", "effort"),
    [
        ("minimax:1s", Effort(None, 4)),
        ("minimax:3", Effort(3, 4)),
        ("zoo@600", Effort(600, 4)),
        ("zoo@0", Effort(0)),
        ("perfect", Effort()),
    ],
)
def test_a_clock_replaces_a_time_and_keeps_a_count(agent, effort):
    assert parse_agent(agent).on_the_clock(4).effort == effort
