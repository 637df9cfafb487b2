import queue
import re

import pytest

import pencilzero as pz
from pencilzero.protocols.gtp import GtpEngine

# Black wins at once at the GUIs' E1, and White to move must block there.
FOUR = [f"play b {letter}1" for letter in "abcd"]
INFO = r"info move (\S+) visits (\d+) winrate (\d+) prior (\d+) order (\d+) pv((?: [A-Z]\d+)+)"


def engine_for(game, agent, **options):
    return GtpEngine(game, lambda sized, _: pz.agent(agent, sized), **options)


def last_answer(game, *commands, agent="zoo@200"):
    return "".join(engine_for(game, agent).answers(commands)).split("\n\n")[-2]


@pytest.fixture
def gomoku():
    return pz.make("gomoku", free_start=True)


def test_the_menus_name_commands_that_the_engine_answers(gomoku):
    menu = last_answer(gomoku, "gogui-analyze_commands").removeprefix("= ").splitlines()
    entries = [entry.split("/") for entry in menu[:4]]
    assert [kind for kind, _, _ in entries] == ["string", "var", "gfx", "pspairs"]
    rate, line, heat, rates = (
        last_answer(gomoku, *FOUR, command.replace("%m", "black")) for _, _, command in entries
    )
    assert rate == "= Black 100.0%, White 0.0%; best E1, proved"
    assert line == "= E1" and rates.startswith("= E1 100")
    assert heat.splitlines() == ["= COLOR #60ff60 E1", f"LABEL {rates[2:]}", f"TEXT {rate[2:]}"]


def test_hexguis_heat_map_has_only_pairs_of_a_point_and_a_value_before_its_text():
    heat = last_answer(pz.make("hex", size=7), "play b a1", "pencilzero-heat_map white")
    pairs, text = re.fullmatch(r"= INFLUENCE (.*)\nTEXT (.*)", heat).groups()
    values = dict(zip(pairs.split()[::2], map(float, pairs.split()[1::2]), strict=True))
    assert all(re.fullmatch("[a-g][1-7]", point) and 0 < v <= 1 for point, v in values.items())
    assert max(values.values()) == 1 and "a1" not in values
    assert float(re.match(r"Black (\S+)%", text)[1]) < 50


def test_a_swap_is_named_in_words_and_never_drawn():
    game, first = pz.make("hex", size=3, swap=True), "play b b2"
    rate, line, heat = (
        last_answer(game, first, f"pencilzero-{name} w", agent="perfect")
        for name in ("win_rate", "best_line", "heat_map")
    )
    assert "best swap-pieces" in rate and line == "= " and "swap" not in heat.partition("TEXT")[0]


@pytest.mark.parametrize("arguments", ["w 10", "white interval 10 minmoves 5", "10", ""])
def test_lz_analyze_gives_the_movers_chance_in_ten_thousandths(gomoku, arguments):
    opened, line = last_answer(gomoku, *FOUR[:3], f"7 lz-analyze {arguments}").split("\n")
    entries = [re.fullmatch(INFO, entry) for entry in re.split(" (?=info)", line)]
    assert opened == "=7" and [int(entry[5]) for entry in entries] == list(range(len(entries)))
    assert all(entry[1] == entry[6].split()[0] and int(entry[3]) <= 10_000 for entry in entries)


def test_lz_analyze_reports_a_growing_search_until_the_next_command(gomoku):
    commands, visits = queue.Queue(), []
    commands.put("lz-analyze b 10")
    answers = engine_for(gomoku, "zoo@1ms").answers(iter(commands.get, None))
    assert next(answers) == "=\n"
    while len(visits) < 3:
        visits.append(sum(map(int, re.findall(r"visits (\d+)", next(answers)))))
    assert visits[0] < visits[-1]
    commands.put("name")
    commands.put(None)
    assert list(answers)[-2:] == ["\n", "= pencilzero\n\n"]


def test_lz_genmove_analyze_reports_and_then_plays(gomoku):
    commands = *FOUR, "lz-genmove_analyze b 10"
    opened, *_, info, move = last_answer(gomoku, *commands).split("\n")
    assert (opened, move) == ("=", "play e1") and re.match(INFO, info)[3] == "10000"
    assert last_answer(gomoku, *commands, "final_score") == "= B+"


@pytest.mark.parametrize(
    ("commands", "agent", "answer"),
    [
        (["lz-analyze b 10 avoid b a1 1"], "zoo@0", "? syntax error"),
        (["lz-analyze 10"], "random", "? this agent gives moves only"),
        ([*FOUR, "play b e1", "pencilzero-heat_map"], "zoo@0", "? the game is over"),
        (["lz-genmove_analyze b"], "random", "=\nplay "),
    ],
)
def test_what_cannot_be_analysed_is_said(gomoku, commands, agent, answer):
    assert last_answer(gomoku, *commands, agent=agent).startswith(answer)


@pytest.mark.parametrize("ponders", [True, False])
def test_it_ponders_after_its_own_move_until_the_board_changes(gomoku, ponders):
    agent = pz.agent("zoo@1ms", gomoku)
    engine, pondering = GtpEngine(gomoku, lambda *_: agent, ponders=ponders), []

    def commands():
        for command in "play b e5", "genmove w", "showboard", "undo", "clear_board":
            yield command
            pondering.append(agent._background is not None)

    assert all(answer.startswith("=") for answer in engine.answers(commands()))
    assert pondering == [False, ponders, ponders, False, False]
