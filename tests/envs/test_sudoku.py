from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.base.text import MAX_BYTES
from pencilzero.envs.puzzles.sudoku import BOARD, ESCARGOT
from pencilzero.solvers.solve import Solver

SOLUTION = "162857493534129678789643521475312986913586742628794135356478219241935867897261354"
ROWS = [ESCARGOT[start : start + 9] for start in range(0, 81, 9)]
OTHER = "." * 9 + SOLUTION[9:]


def symbols_of(state):
    size = state.game.rules.size
    board = state.array[BOARD : BOARD + size * size].reshape(size, size)[::-1]
    return "".join(str(digit + 1) for digit in board.flat).replace("0", ".")


def boxed(bar, border):
    rows = [bar.join(" ".join(row[k : k + 3]) for k in (0, 3, 6)) for row in ROWS]
    return "\n".join([border, *rows[:3], border, *rows[3:6], border, *rows[6:], border])


def solutions(state):
    if state.is_over:
        return int(state.returns == (1,))
    return sum(solutions(state.play(move)) for move in state.legal_moves())


def test_the_solver_finds_the_printed_solution():
    start = pz.make("sudoku").initial()
    end = start.play_all(list(Solver(start.game, megabytes=16).line(start)))
    assert (symbols_of(start), symbols_of(end), end.returns) == (ESCARGOT, SOLUTION, (1,))


def test_all_288_grids_of_size_4_are_reached_once_each():
    assert solutions(pz.make("sudoku", puzzle="." * 16 + "\n").initial()) == 288


def test_only_the_marked_cell_may_be_filled_unless_any_order_is_set():
    start = pz.make("sudoku").initial()
    assert start.legal_moves() == ["c2:1", "c2:2", "c2:6", "c2:8"]  # 1 has no other place
    for move, reason in ("a9:2", "filled"), ("b9:9", "row already has a 9"), ("b9:6", "is c2"):
        with pytest.raises(UserError, match=reason):
            start.play(move)
    assert symbols_of(pz.make("sudoku", any_order=True).initial().play("b9:6"))[:2] == "16"


@pytest.mark.parametrize("seed", range(4))
def test_the_marked_cell_needs_no_guess_if_any_cell_does_not(seed):
    game, free = pz.make("sudoku"), pz.make("sudoku", any_order=True)
    state = game.generate(seed, 1)
    for move in list(Solver(game, megabytes=16).line(state)):
        rivals = defaultdict(list)
        for option in pz.State(free, state.array).legal_moves():
            col, row, _, digit = option
            box = "abcdefghi".index(col) // 3, (int(row) - 1) // 3
            for need in (col, row, None), (col, digit), (row, digit), (box, digit):
                rivals[need].append(col + row)
        settled = {cells[0] for cells in rivals.values() if len(cells) == 1}
        assert move[:2] in settled or not settled
        state = state.play(move)


@pytest.mark.parametrize(
    ("size", "difficulty", "fewest", "most"), [(9, 1, 24, 28), (9, 0, 60, 64), (4, 1, 4, 5)]
)
def test_generated_puzzles_have_the_stated_clues_and_one_solution(size, difficulty, fewest, most):
    starts = {pz.make("sudoku", size=size).generate(seed, difficulty) for seed in range(15)}
    assert len(starts) == 15
    for start in starts:
        assert fewest <= len(symbols_of(start).replace(".", "")) <= most
        assert solutions(start) == 1


@pytest.mark.parametrize(
    "text",
    [
        ESCARGOT,
        ESCARGOT.replace(".", "0"),
        f"quizzes,solutions\n{ESCARGOT},{SOLUTION}",
        f"00015097c6c3 {ESCARGOT} 10.5",
        "\n".join(ROWS),
        "Grid 01\n" + "\r\n".join(ROWS).replace(".", "0"),
        "\n".join("\t".join(row) for row in ROWS),
        "\n".join(";".join(row).replace(".", "") for row in ROWS),
        "\n".join(str([int(cell) for cell in row.replace(".", "0")]) + "," for row in ROWS),
        boxed(" | ", "------+-------+------"),
        boxed("|", ".-----.-----.-----."),
        boxed(" │ ", "──────┼───────┼──────"),
        *(ESCARGOT.replace(".", blank) for blank in "-Xx*_"),
        *("\n".join(ROWS).replace(".", blank) for blank in "-X*"),
        f"{SOLUTION},{ESCARGOT}",
        "Monday,,,,,,,,\n,,,,,,,,\n" + "\n".join(map(",".join, ROWS)).replace(".", ""),
        f"2\n{ESCARGOT}\n{OTHER}",
        "9\n" + "\n".join(ROWS),
        "-" * 81 + f"\n{ESCARGOT}",
        "\n".join("-".join([row[:3], row[3:6], row[6:]]) for row in ROWS),
        boxed(" | ", "\u2013" * 6 + "+" + "\u2013" * 7),
        boxed("|", "---------").replace(".", "-"),
        boxed(" | ", "------+-------+------").replace(".", " "),
        boxed("|", "-----+-----+-----").replace(".", " "),
        "\n".join(f"| {' | '.join(row)} |\n{'+---' * 9}+" for row in ROWS).replace(".", " "),
        "\n".join("\t".join(row).replace(".", "") for row in ROWS),
        "\n".join(",".join("" if c == "." else f"{c}.0" for c in row) for row in ROWS),
        "\n".join(["1 2 3 4 5 6 7 8 9", *ROWS]),
        "\n".join(["A,B,C,D,E,F,G,H,I", *map(",".join, ROWS)]),
        "\n".join(f"{n},{','.join(row)}" for n, row in zip(["", *range(9)], ["012345678", *ROWS])),
        "\n".join(f"{n} {row}" for n, row in zip(" ABCDEFGHI", ["123456789", *ROWS])),
    ],
)
def test_the_usual_layouts_are_read(tmp_path, text):
    (file := tmp_path / "mine.txt").write_text(text, encoding="utf-8-sig")
    assert symbols_of(pz.make("sudoku", puzzle=file).initial()) == ESCARGOT


def test_number_picks_a_puzzle_and_changes_only_the_instance():
    game = pz.make("sudoku", puzzle="\n".join([*ROWS, "", OTHER]), number=2)
    assert symbols_of(game.initial()) == OTHER
    assert game.difference(pz.make("sudoku").identity()) is None


@pytest.mark.parametrize("blank", ["-", " "])
def test_a_row_with_no_clue_is_not_a_rule(blank):
    rows = [OTHER[start : start + 9].replace(".", blank) for start in range(0, 81, 9)]
    rows[4] = blank + rows[4][1:]
    text = "\n".join(f"|{row[:3]}|{row[3:6]}|{row[6:]}|" for row in rows)
    assert symbols_of(pz.make("sudoku", puzzle=text).initial()) == f"{OTHER[:36]}.{OTHER[37:]}"


def test_a_first_row_of_1_to_9_is_not_a_heading():
    text = "123456789\n" + ".........\n" * 8
    assert symbols_of(pz.make("sudoku", puzzle=text).initial()) == "123456789" + "." * 72


def test_a_puzzle_may_be_typed_in_place_of_a_file(cli, refused):
    assert "c2:1" in cli("solve", "env=sudoku", f"env.puzzle={ESCARGOT.replace('.', '0')}")
    assert "found 80" in refused("solve", "env=sudoku", f"env.puzzle={ESCARGOT[1:]}")


def test_a_large_collection_is_read_only_as_far_as_its_puzzle_and_is_not_kept(tmp_path):
    with (file := tmp_path / "all.csv").open("w") as out:
        out.write("quizzes,solutions\n" + f"{OTHER},{SOLUTION}\n" * 2999 + f"{ESCARGOT}\n")
        out.write(f"{OTHER}\n" * 100 + "1 2 3\n")
        out.truncate(2 * MAX_BYTES)
    game = pz.make("sudoku", puzzle=file, number=3000)
    assert symbols_of(game.initial()) == ESCARGOT
    assert len(game.options["puzzle"]) < 100
    assert symbols_of(pz.make("sudoku", **game.options).initial()) == ESCARGOT
    with pytest.raises(UserError, match=r"all\.csv, line 3102"):
        pz.make("sudoku", puzzle=file, number=4000)


def test_a_file_sets_the_size():
    assert pz.make("sudoku", puzzle="1...\n..2.\n.3..\n...4").options["size"] == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 6}, "size must be 4 or 9"),
        ({"number": 2}, "needs puzzle=FILE"),
        ({"puzzle": "deck", "number": 2}, "number must be from 1 to 1"),
        ({"puzzle": "deck", "size": 4}, "needs size=9, not 4"),
        ({"puzzle": f"\n{ESCARGOT[1:]}"}, "line 2: .* found 80"),
        ({"puzzle": f"\n{ESCARGOT[:40]}z{ESCARGOT[41:]}"}, "line 2: 'z' is not a digit"),
        ({"puzzle": "\n".join(ROWS[:8])}, "line 8: the grid ends after 8"),
        ({"puzzle": "\n".join([*ROWS[:3], "123", *ROWS[4:]])}, "line 4: this row has 3"),
        (
            {"puzzle": "1...\n....\n1...\n...."},
            "line 3: .*no solution: 1 is twice in the column of a2",
        ),
        ({"puzzle": "123.\n....\n...4\n...."}, "line 1: .*no digit fits d4"),
        ({"puzzle": "1...\n.5..\n....\n...."}, "line 2: .* no digit 5"),
        ({"puzzle": f"{SOLUTION}\n"}, "already full"),
        ({"puzzle": ",,,\n1,,,\n,,,\n,2,,\n,,3,"}, "line 1: .* no clue, or a gap"),
        ({"puzzle": "just words\n"}, "expected a Sudoku"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(UserError, match=message):
        pz.make("sudoku", **options)


def test_a_hidden_contradiction_is_left_to_the_solver():
    start = pz.make("sudoku", puzzle=f"12{ESCARGOT[2:]}\n").initial()
    assert -1 < pz.solve(start, megabytes=16)[0] < 0


@given(st.text(".0123459|-,x \n", max_size=40))
def test_any_text_is_a_puzzle_or_a_users_error(text):
    try:
        start = pz.make("sudoku", puzzle=f"1...\n....\n....\n{text}").initial()
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert np.any(start.legal_mask())
