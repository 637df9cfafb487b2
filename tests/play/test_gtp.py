import contextlib
import copy
import json
import multiprocessing
import shlex
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.agents.loading import Spec, parse_agent
from pencilzero.agents.outside import TIMEOUT_VARIABLE
from pencilzero.arena.matches import play_match
from pencilzero.base.errors import UserError
from pencilzero.protocols.gtp import GtpEngine

SCRIPTED = """
import os, sys, time
log, *moves = sys.argv[1:]
print("a greeting", flush=True)
for line in sys.stdin:
    with open(log, "a") as file:
        print(os.getpid(), line.strip(), file=file)
    answer = moves.pop(0) if line.startswith("genmove") else ""
    if line.startswith("known_command"):
        answer = "false" if "no clock" in moves else "true"
    if answer == "exit":
        sys.exit(3)
    if answer == "hang":
        time.sleep(600)
    print("? no" if answer == "refuse" else f"= {answer}", end="\\r\\n\\r\\n", flush=True)
"""


def session(game, *commands, agent="minimax:2"):
    engine = GtpEngine(game, lambda sized, _: pz.agent(agent, sized))
    return [answer.rstrip() for answer in engine.answers(commands)]


class Scripted:
    """An outside engine that gives set answers to `genmove`."""

    def __init__(self, folder):
        self._script, self._log = folder / "an engine.py", folder / "log"
        self._script.write_text(SCRIPTED)

    def __call__(self, *moves):
        return "gtp:" + shlex.join(
            [sys.executable, "-S", str(self._script), str(self._log), *moves]
        )

    def heard(self):
        lines = [line.split(" ", 1)[1] for line in self._log.read_text().splitlines()]
        return [line for line in lines if line != "quit"]

    def is_running(self):
        lines = self._log.read_text().splitlines()
        return any(psutil.pid_exists(int(line.split()[0])) for line in lines)


@pytest.fixture
def scripted(tmp_path):
    return Scripted(tmp_path)


def test_a_whole_game_over_a_pipe(spawn):
    commands = ["boardsize 4 4", *["genmove black", "genmove white"] * 8, "final_score", "quit"]
    arguments = "-m", "pencilzero", "gtp", "env=hex", "agent=minimax:2"
    done = spawn(*arguments, input="\r\n".join([*commands, "name"]))
    assert (done.returncode, done.stderr) == (0, "")
    *answers, end = done.stdout.split("\n\n")
    assert (len(answers), end) == (len(commands), "")
    moves = [answer[2:] for answer in answers[1:-2] if answer not in ("= resign", "= pass")]
    returns = pz.make("hex", size=4).initial().play_all(moves).returns
    assert answers[-2] == ("= B+" if returns[0] == 1 else "= W+")


def test_the_protocol():
    exchange = {
        "7 protocol_version # why": "=7 2",
        "known_command\tgenmove": "= true",
        "known_command fly": "= false",
        "8 fly": "?8 unknown command",
        "komi 6.5": "=",
        "komi much": "? syntax error",
        "play b": "? syntax error",
        "play pink a1": "? syntax error",
        "undo": "? cannot undo",
        "boardsize 99": "? unacceptable size",
        "boardsize 5 7": "? unacceptable size",
        "boardsize 3": "=",
        "play B A1": "=",
        "play w a1": "? illegal move",
        "play w pass": "? illegal move",
        "play w swap": "? illegal move",
        "play w a2": "=",
        "final_score": "? cannot score",
        "reg_genmove w": "= b1",
        "genmove w": "= b1",
        "gogui-rules_final_result": "= White wins.",
        "genmove b": "= resign",
    }
    assert session(pz.make("atari_go"), "", "# hello", *exchange) == list(exchange.values())


@given(st.lists(st.lists(st.sampled_from(["b", "w", "a1", "b2", "swap", "3", "²"]), max_size=2)))
def test_every_command_gets_one_well_formed_answer(arguments):
    game = pz.make("hex", size=2, swap=True)
    names = session(game, "list_commands", agent="random")[0][2:].split()
    names.remove("quit")
    lines = [" ".join([name, *words]) for words in arguments for name in names]
    engine = GtpEngine(game, lambda sized, _: pz.agent("random", sized))
    *answers, rest = "".join(engine.answers(lines)).split("\n\n")  # Some come a line at a time.
    assert (len(answers), rest) == (len(lines), "")
    assert all(answer[0] in "=?" for answer in answers)


def test_go_boards_skip_the_letter_i_and_hex_boards_do_not():
    go = session(pz.make("atari_go"), "play b i1", "play b J9", "gogui-rules_board")
    assert go[:2] == ["? illegal move", "="] and go[2].startswith("= ........X\n")
    assert session(pz.make("hex", size=9), "play b i1", "play w j1") == ["=", "? illegal move"]


@pytest.mark.parametrize(
    ("name", "stones", "score"),
    [
        ("hex", "b c1, b b2, b a3", "= B+"),
        ("hex", "b a1, b b2, b c3", "? cannot score"),
        ("hex", "w a1, w b1, w c1", "= W+"),
        ("y", "b a1, b b2, b b3", "= B+"),
        ("y", "w a2, w b2, w b3", "= W+"),
        ("y", "b a1, b a2, b c3", "? cannot score"),
    ],
)
def test_hexagons_join_as_in_hexgui(name, stones, score):
    plays = [f"play {stone}" for stone in stones.split(", ")]
    assert session(pz.make(name, size=3), *plays, "final_score") == ["=", "=", "=", score]


@pytest.mark.parametrize(
    ("name", "moves", "board"),
    [
        ("hex", "b b1, w swap-pieces, b c3", "... O.. ..X"),  # HexGui
        ("hex", "w a2, b c3", "... O.. ..X"),  # HexGui, when it sets up the board afresh
        ("hex", "b b1, w swap-pieces, w c3", ".X. ... ..O"),  # Benzene
        ("hex", "b b1, w swap-sides, w c3", ".X. ... ..O"),
        ("y", "b a2, w swap, b c3", ". O. ..X"),
    ],
)
def test_swaps(name, moves, board):
    plays = [f"play {move}" for move in moves.split(", ")]
    *answers, shown = session(pz.make(name, size=3, swap=True), *plays, "gogui-rules_board")
    assert set(answers) == {"="} and shown[2:].split() == board.split()


def test_the_engine_swaps_a_winning_stone_once_and_opens_with_the_swap_in_mind():
    game = pz.make("hex", size=3, swap=True)
    commands = "play b b2", "genmove w", "play b swap", "reg_genmove b", "undo", "genmove w"
    answers = session(game, *commands, agent="minimax:10")
    assert answers[1] == answers[5] == "= swap-pieces"
    assert answers[2] == "? illegal move" and "swap" not in answers[3]
    seen = []

    class Spy:
        game = pz.make("hex", size=3, swap=True)

        def choose(self, state):
            seen.append(state)
            return "a1"

    list(GtpEngine(game, lambda *_: Spy()).answers(["genmove b"]))
    assert seen == [game.initial()]


def test_y_swaps_in_the_word_at_which_both_hexguis_recolour_the_stone():
    game = pz.make("y", size=2, swap=True)
    answers = session(game, "play b a1", "genmove w", "gogui-rules_board", agent="minimax:9")
    assert answers[1:] == ["= swap-pieces", "= O\n.."]


def test_gogui_gets_its_legal_moves_in_upper_case_and_no_hexagons():
    commands = "boardsize 3", "play b A1", "gogui-rules_legal_moves", "gogui-rules_board_size"
    assert session(pz.make("atari_go"), *commands)[2:] == ["= B1 C1 A2 B2 C2 A3 B3 C3", "= 3"]
    assert session(pz.make("hex", size=3), commands[-1]) == ["? GoGui cannot show Hex; use HexGui"]


@pytest.mark.parametrize(
    ("name", "ending", "answer", "undos"),
    [
        ("hex", "genmove w", "= resign", 1),
        ("hex", "genmove b", "= pass", 1),
        ("hex", "play w resign", "=", 2),
        ("atari_go", "genmove w", "= resign", 1),
        ("atari_go", "genmove b", "= pass", 2),
        ("atari_go", "play w pass", "=", 2),
    ],
)
def test_stepping_back_from_a_finished_game_keeps_in_step_with_the_gui(name, ending, answer, undos):
    """`undos` is how many that game's GUI sends to get back before the last stone."""
    stones = ["b a1", "w b1", "b a2"] if name == "hex" else ["b a1", "w a2", "b b2"]
    start = ["boardsize 3", *(f"play {stone}" for stone in stones), "showboard"]
    answers = session(pz.make(name), *start, "play b a3", ending, *["undo"] * undos, "showboard")
    assert (answers[6], answers[-1]) == (answer, answers[4])


def test_other_games_are_refused(refused):
    assert "no GTP dialect" in refused("gtp", "env=nim")
    with pytest.raises(UserError, match="no GTP dialect"):
        pz.agent("gtp:engine", pz.make("nim"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hex", {"size": 4, "swap": True}),
        ("y", {"size": 5, "swap": True}),
        ("gomoku", {"size": 7}),
        ("atari_go", {"size": 9}),
    ],
)
def test_our_own_engine_as_an_outside_one(name, options):
    game = pz.make(name, **options)
    command = [sys.executable, "-m", "pencilzero", "gtp", f"env={name}", "agent=minimax:3"]
    command += ["env.swap=true"] * ("swap" in options)
    with contextlib.closing(pz.agent(f"gtp:{shlex.join(command)}", game)) as outside:
        records = play_match(game, {"outside": outside, "random": pz.agent("random", game)}, 5)
    assert not [record["forfeit"] for record in records if "forfeit" in record]
    assert sum(r["returns"][r["seats"].index("outside")] == 1 for r in records) >= 7


def test_an_engine_is_sent_the_opening_and_then_only_what_is_new(scripted):
    game = pz.make("gomoku")
    with contextlib.closing(pz.agent(scripted("J1", "a2", "a1"), game)) as agent:
        opening = game.initial().play_all("e5 i9 a1")
        assert agent.choose(opening) == "i1"
        agent.choose(opening.play_all("i1 b1"))
        agent.choose(game.initial().play("e5"))
    assert scripted.heard() == [
        *["boardsize 9", "clear_board", "play black e5", "play white j9", "play black a1"],
        *["genmove white", "play black b1", "genmove white"],
        *["clear_board", "play black e5", "genmove white"],
    ]
    assert not scripted.is_running()


@pytest.mark.parametrize(("name", "colour"), [("hex", "white"), ("y", "black")])
def test_an_engine_that_swaps_again_is_asked_again(scripted, name, colour):
    game = pz.make(name, size=3, swap=True)
    with contextlib.closing(pz.agent(scripted("swap-pieces", "swap", "a2"), game)) as agent:
        assert agent.choose(game.initial().play("a1")) == "swap"
        assert agent.choose(game.initial().play_all("a1 swap")) == "a2"
    assert scripted.heard()[-2:] == ["genmove white", f"genmove {colour}"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("exit", "exited"), ("refuse", "refused"), ("resign", "resigned"), ("z9", "illegal")],
)
def test_a_failing_engine_forfeits_a_tournament(scripted, cli, tmp_path, answer, reason):
    agents = f'agents=["{scripted(answer)}",random]'
    cli("evaluate", "env=hex", "env.size=4", agents, "games=2", f"out={tmp_path / 'out'}")
    games = [json.loads(line) for line in (tmp_path / "out/games.jsonl").read_text().splitlines()]
    assert len(games) == 2 and all(reason in game["forfeit"]["reason"] for game in games)
    assert not scripted.is_running()


def test_an_engine_plays_afresh_when_a_tournament_is_repeated(scripted, cli, tmp_path):
    agents, out = f'agents=["{scripted("resign")}",random]', f"out={tmp_path / 'out'}"
    for _ in range(2):
        printed = cli("evaluate", "env=hex", "env.size=4", agents, "games=2", out)
    assert "will play afresh" in printed and "Going on" not in printed


def test_a_hung_engine_is_ended(scripted, monkeypatch):
    monkeypatch.setenv(TIMEOUT_VARIABLE, "2")
    game = pz.make("hex", size=3)
    with pytest.raises(UserError, match=r"did not answer .* in 2 s"):
        pz.agent(scripted("hang"), game).choose(game.initial())
    assert not scripted.is_running()


def test_a_crash_gives_the_exit_status(scripted):
    game = pz.make("hex", size=3)
    with pytest.raises(UserError, match="exited with status 3 without answering `genmove black`"):
        pz.agent(scripted("exit"), game).choose(game.initial())


@pytest.mark.parametrize(("time", "period"), [("2s", "2 1"), ("50ms", "1 20"), ("1.5s", "3 2")])
def test_an_engine_is_set_up_and_told_its_time_at_every_start(scripted, time, period):
    game = pz.make("hex", size=3)
    description = scripted("resign").replace("gtp:", f"gtp(threads 1; book a:b)@{time}:")
    with contextlib.closing(pz.agent(description, game)) as agent:
        for _ in range(2):
            with pytest.raises(UserError, match="resigned"):
                agent.choose(game.initial())
    assert [line for line in scripted.heard() if "known_command" not in line] == 2 * [
        *["boardsize 3 3", f"time_settings 0 {period}", "threads 1", "book a:b", "clear_board"],
        *[f"time_left black {period}", "genmove black"],
    ]


def test_an_engine_without_a_clock_needs_a_set_up_command_and_is_held_to_its_time(scripted):
    game, command = pz.make("hex", size=3), scripted("hang", "no clock").removeprefix("gtp:")
    with pytest.raises(UserError, match="has no time_settings"):
        pz.agent(f"gtp@10ms:{command}", game)
    with pytest.raises(UserError, match=r"in 2.02 s; its time for a move is 0.01 s"):
        pz.agent(f"gtp(hurry)@10ms:{command}", game).choose(game.initial())
    assert not scripted.is_running()


def test_a_command_is_taken_whole_and_a_bad_description_is_refused():
    command = "engine (a; b):c agent=zoo@1s"
    assert parse_agent(f"gtp:{command}") == Spec("gtp", source=command)
    assert parse_agent(f"gtp(x):{command}") == Spec("gtp", source=command, set_up=("x",))
    for text in "gtp", "gtp:", "gtp@1s", "gtp(x:engine", "gtp@200:engine":
        with pytest.raises(UserError, match=r"write gtp:COMMAND|takes a time"):
            parse_agent(text)


def test_a_copy_has_an_engine_of_its_own(scripted):
    game = pz.make("hex", size=3)
    with contextlib.closing(pz.agent(scripted("a1", "b2"), game)) as agent:
        with contextlib.closing(copy.deepcopy(agent)) as twin:
            assert twin.choose(game.initial()) == "a1"
        assert agent.choose(game.initial()) == "a1"


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_leaves_its_parents_engine_alone(scripted):
    game = pz.make("hex", size=3)

    def in_the_fork():
        with contextlib.closing(agent):
            assert agent.choose(game.initial()) == "a1"

    with contextlib.closing(pz.agent(scripted("a1", "b2"), game)) as agent:
        assert agent.choose(game.initial()) == "a1"
        (child := multiprocessing.get_context("fork").Process(target=in_the_fork)).start()
        child.join()
        assert (child.exitcode, agent.choose(game.initial())) == (0, "b2")


def test_no_shell_reads_the_command(scripted, tmp_path):
    pz.agent(f"{scripted()} > {tmp_path / 'redirected'}", pz.make("hex", size=3)).close()
    assert scripted.heard() == ["boardsize 3 3"] and not (tmp_path / "redirected").exists()
    with pytest.raises(UserError, match="cannot start the engine"):
        pz.agent(f"gtp:{tmp_path / 'missing'}", pz.make("hex", size=3))
