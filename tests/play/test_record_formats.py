"""Every line of a record is understood or refused, and its players, result and rules are kept."""

import base64
import json
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.arena.openings import read_openings
from pencilzero.base.errors import UserError
from pencilzero.commands.starting import StartSettings
from pencilzero.play.web import editor
from pencilzero.play.web.questions import Question
from pencilzero.play.web.records import open_record, save_record
from pencilzero.records.formats import save

# Black's sixth stone fills the gap in a row, and makes a line of six.
OVERLINE = [(1, 1), (1, 3), (2, 1), (3, 3), (3, 1), (5, 3), (5, 1), (7, 3), (6, 1), (9, 3), (4, 1)]
PSQ = "Piskvorky 9x9, 11:11, 0\n" + "".join(f"{x},{y},15\n" for x, y in OVERLINE)
SGF = "".join(f";{'BW'[n % 2]}[{chr(96 + x)}{chr(96 + y)}]" for n, (x, y) in enumerate(OVERLINE))
MOVES = " ".join(f"{chr(96 + x)}{y}" for x, y in OVERLINE)
GOMOKU = {"name": "gomoku", "free_start": True}
HEX = {"name": "hex", "size": 3}


def read(record, number=None, until=None, **env):
    return StartSettings(record=str(record), number=number, until=until, env=env).start()


def ask(answer, **fields):
    return answer(Question(json.dumps(fields).encode()))


@pytest.mark.parametrize(
    ("charset", "codec", "names"),
    [
        ("Shift_JIS", "cp932", ("十能", "佐藤\u3000表①")),  # Bytes of these are \ and ].
        ("GB2312", "gbk", ("乗", "乚")),
        ("ISO-8859-2", "iso8859-2", ("Łucja", "Jiří")),
        ("UTF-8", "cp1252", ("Gonçalves", "Müller")),
    ],
)
def test_sgf_is_decoded_as_it_declares(tmp_path, charset, codec, names):
    text = f"(;GM[11]PB[{names[0]}]PW[{names[1]}]SZ[3]CA[{charset}];B[a1];W[b2])"
    (file := tmp_path / "game.sgf").write_bytes(text.encode(codec))
    record = read(file)
    assert (record.players, record.game.options["size"], record.moves) == (names, 3, ("a1", "b2"))
    match = ask(open_record, game="hex", file=base64.b64encode(file.read_bytes()).decode())
    assert match["players"] == names


@pytest.mark.parametrize("suffix", [".sgf", ".json"])
@pytest.mark.parametrize(
    ("text", "env", "status"),
    [
        ("(;GM[11]SZ[3]PB[Ann]PW[Bo]RE[B+Time];B[a1])", {}, "White has lost on time."),
        ("(;GM[11]SZ[3]PB[Ann]PW[Bo]RE[W+F]SW[yes];B[a1])", {}, "Black has lost by forfeit."),
        ("(;GM[11]SZ[3]PB[Ann]PW[Bo]RE[W+R];B[a1];W[swap-sides])", {}, "Black has resigned."),
        ("(;GM[4]SZ[9]PB[Ann]PW[Bo]RE[Draw];B[ee])", GOMOKU, "A draw was agreed."),
        ("(;EV[hex.ch.2]SZ[3]PB[Ann]PW[Bo]RE[B];W[aa];B[bb])", {}, "White has lost."),
        ("(;EV[hex.ch.2]SZ[2]PB[Ann]PW[Bo]RE[B];W[aa];B[bb];W[ab])", {}, "Black wins."),
        ('[Black "Ann"]\n[White "Bo"]\n\n1. a1 b2 2.\nc3 0-1', HEX, "Black has lost."),
        (PSQ + "Ann\nBo\n-1\n1,Freestyle20", {}, "Black wins."),
        (PSQ + "Ann\nBo\n-1\n2,Standard", {}, "Black has lost."),
        (
            "http://127.0.0.1:8000/#hex?env.size=3&player=Ann&player=Bo&moves=a1&resigned=1",
            {},
            "White has resigned.",
        ),
    ],
)
def test_players_result_and_rules_are_read_and_saved(tmp_path, suffix, text, env, status):
    record = read(text, **env)
    assert record.players == ("Ann", "Bo") and record.status().startswith(status)
    for _ in range(2):  # The second time, it replaces its own file.
        save(record, str(file := tmp_path / f"game{suffix}"))
    assert read(file) == record


@pytest.mark.parametrize(
    ("text", "env"),
    [
        (PSQ, {}),
        (f"(;GM[4]SZ[9]RE[B+]{SGF})", {}),
        (f"(;GM[4]SZ[9]RU[Gomoku]RE[B+]{SGF})", {}),
        (f"{MOVES} 1-0", GOMOKU),
    ],
)
def test_a_game_that_ends_with_six_in_a_line_was_freestyle(text, env):
    assert read(text, **env).state.returns == (1, -1)
    with pytest.raises(UserError, match="its rule is freestyle, not standard"):
        read(text, **GOMOKU, rule="standard")


def test_a_list_without_a_result_that_ends_with_six_is_freestyle_unless_a_rule_is_set():
    assert read(MOVES, **GOMOKU).state.returns == (1, -1)
    assert not read(MOVES, **GOMOKU, rule="standard").state.is_over


@pytest.mark.parametrize("rule", ["standard", "freestyle"])
def test_gomoku_is_saved_as_gogui_reads_it_and_opens_in_every_form(tmp_path, rule):
    record = read(MOVES, **GOMOKU, rule=rule)
    save(record, str(file := tmp_path / "game.sgf"))
    text = file.read_text()
    assert "GM[1]" in text
    # Earlier versions wrote GM[4], and GoGui leaves the property out when it saves the game again.
    for kind in "GM[1]", "GM[4]", "":
        assert read(text.replace("GM[1]", kind)) == record
    file.write_text(text.replace("GM[1]", "GM[4]"))
    save(record, str(file))


def test_a_game_that_goes_on_after_six_in_a_line_was_standard():
    for text in PSQ + "9,9,0", f"(;GM[4]SZ[9]RU[gomoku]{SGF})":
        assert read(text).game.options["rule"] == "standard"


@pytest.mark.parametrize(
    ("text", "env", "problem"),
    [
        (PSQ + "Ann\nBo\n-1\n1,Renju", {}, "a game of Renju"),
        ("(;GM[4]SZ[9]RU[Renju];B[ee])", {}, "a game of Renju"),
        ('[Rule "Renju"]\n1. e5', GOMOKU, "a game of Renju"),
        ("(;GM[11]SZ[2]RE[W+];B[a1];W[b1];B[a2])", {}, "its result is not that of its moves"),
        ("(;GM[11]SZ[2]RE[White resigned];B[a1])", {}, "is not a result"),
        ("(;GM[11]SZ[3]\nPB[[club]Ann];B[a1])", {}, r"line 2: .* as \\\]"),
        ("(;GM[11]SZ[3];B[a1])\n;W[b2])", {}, r"line 2: ';W\[b2\]\)' is no SGF data"),
        ("(;GM[11]SZ[3]PL[X])", {}, "names no colour"),
        ("#hex?env.size=3&move=a1", {}, "did you mean 'moves'"),
        ('{"format_version": 2, "game": "hex", "moves": [], "postion": ""}', {}, "'position'"),
        ("a1 b2\nc3 b2\na3", HEX, "line 2: move 4: 'b2' is illegal"),
    ],
)
def test_what_would_be_misread_is_refused(text, env, problem):
    with pytest.raises(UserError, match=problem):
        read(text, **env)


def test_a_long_record_is_refused_at_its_first_bad_move():
    with pytest.raises(UserError, match="move 3: 'a1' is illegal"):
        read("(;GM[11]SZ[3]" + ";B[a1];W[b2]" * 10_000 + ")")


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("4453\n22\n137", ["4453", "22", "137"]),
        ("44\n45", ["44", "45"]),
        ("[[4, 4], [5]]", ["44", "5"]),
        ("4 4\n5 3\n1\n1-0", ["44531"]),
        ("1. 4 4\n2. 5 3\n1. 2 2 2. 1", ["4453", "221"]),
        ('[Result "1-0"]\n4 4 5\n3 1-0\n\n[Result "*"]\n2 2 *', ["4453", "22"]),
        ("1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 5, 5, 5,\n5", None),
    ],
)
def test_a_file_of_moves_holds_one_game_or_one_on_each_line(text, games):
    games = games or [re.sub(r"\D", "", text)]
    for number, moves in enumerate(games, 1):
        assert read(text, number, name="connect4").moves == tuple(moves)
    with pytest.raises(UserError, match=f"as it holds {len(games)}"):
        read(text, len(games) + 1, name="connect4")


def test_a_link_opens_at_the_position_that_it_shows():
    for link in "hexworld.org/board/#3c1,a1,b2c3", "#hex?env.size=3&moves=a1+b2+c3&at=1":
        assert (read(link).moves, read(link, until=3).moves) == (("a1",), ("a1", "b2", "c3"))
        match = ask(open_record, game="hex", text=link)
        assert (match["shown"], len(match["moves"])) == (1, 3)
    assert read("#connect4?seat=person&seat=3:best&moves=4453").moves == tuple("4453")
    assert read("#hex?env.size=2&position=.X/..&to_move=0").state.diagram() == ".X\n.."


def test_links_may_have_a_column_of_winners():
    text = "```\n# Two games\ntrmph.com/hex/board#2,a1b1a2 b\ntrmph.com/hex/board#3,a1\tr"
    assert [read(text, n).status()[:11] for n in (1, 2)] == ["Black wins.", "Black has l"]


def test_the_page_keeps_a_record_apart_from_its_own_options():
    page = {"game": "hex", "options": {"size": "4", "swap": "true"}}
    assert ask(open_record, **page, text="a1 b2")["options"] == page["options"]
    match = ask(open_record, **page, text="(;GM[11]SZ[3]PB[Ann]PW[Bo]RE[B+T];B[a1])")
    assert match["options"] == {"size": "3"}
    again = read(ask(save_record, **match)["text"])
    assert (again.players, again.status()) == (("Ann", "Bo"), "White has lost on time.")


def test_a_pasted_diagram_is_for_the_seat_that_its_stones_suggest():
    page = {"game": "hex", "options": {"size": "2"}, "draft": ".X\n.."}
    assert ask(editor.sketch, **page)["to_move"] == 1
    assert ask(editor.sketch, **page, draft_to_move=0)["to_move"] == 0


def test_openings_of_gomoku_may_be_offsets_from_the_centre(tmp_path):
    game, file = pz.make("gomoku", size=20, free_start=True), tmp_path / "openings.txt"
    file.write_text("0,0, -2,1\n-10,-10, 9,9,\n")
    assert read_openings(str(file), game) == (("k10", "i9"), ("a20", "t1"))
    for text, problem in ("0,0, 1", "has no partner"), ("0,0\n10,0", "line 2: 10,0 is off the"):
        file.write_text(text)
        with pytest.raises(UserError, match=problem):
            read_openings(str(file), game)


@st.composite
def spoiled(draw, samples, free_text=r"(?!)"):
    """Put junk in a sample, outside what `free_text` matches. Return that, and the junk's line."""
    text, junk = draw(st.sampled_from(samples)), draw(st.sampled_from(["@", " ~!? ", "\n$$ zq\n"]))
    at = draw(st.integers(0, len(text)))
    assume(not any(free.start() <= at <= free.end() for free in re.finditer(free_text, text)))
    return text[:at] + junk + text[at:], text.count("\n", 0, at) + 1


def lines_named(error):
    return set(map(int, re.findall(r"line (\d+)", str(error.value))))


@pytest.mark.parametrize(
    ("sample", "free_text"),
    [
        ("(;GM[11]SZ[3]\nC[Notes]\n;B[a1]\n(;W[b2])\n(;W[c3]))\n", r"(?<=\[)[^\]]*"),
        ("Piskvorky 9x9, 11:11, 0\n5,5,0\n1,2,30\n3,3,9\na.zip\nb.zip\n-1\n", r"\w\.zip"),
        ("trmph.com/hex/board#3,a1b2 b\nhexworld.org/board/#3c1,a1,c3\n", r"(?<=board)/?"),
        ('{\n"format_version": 2,\n"game": "hex",\n"moves": ["a1"]\n}', r'(?<=")\w+(?=")'),
        ('[Event "Club"]\n1. a1 b2\n2. c3 a2 # Resigns?\n3. b1 1-0\n', r"Club|#.*"),
    ],
)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(data=st.data())
def test_junk_anywhere_in_a_record_is_refused_with_its_line(sample, free_text, data):
    assert read(sample, 1, name="gomoku" if "Pisk" in sample else "hex").moves
    text, line = data.draw(spoiled([sample], free_text))
    with pytest.raises(UserError) as error:
        read(text, 1, name="gomoku" if "Pisk" in sample else "hex")
    assert lines_named(error) & {line, line + 1}, (text, str(error.value))


@settings(derandomize=True, deadline=None)
@given(spoiled(["e5 a1\n1. e5 b2 2. c3\n", "0,0, 1,-1\n0,0, 2,2 # Wide\n"], "#.*"))
def test_junk_anywhere_in_openings_is_refused_with_its_line(tmp_path_factory, case):
    (file := tmp_path_factory.getbasetemp() / "openings.txt").write_text(case[0])
    with pytest.raises(UserError) as error:
        read_openings(str(file), pz.make("gomoku"))
    assert lines_named(error) & {case[1], case[1] + 1}
