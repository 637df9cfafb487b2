"""Positions that are set up from diagrams."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.notation import teaching
from pencilzero.envs.notation.diagrams import empty_board, write_diagram
from pencilzero.envs.registry import built_in, configure
from pencilzero.reports.board_text import board_text
from pencilzero.reports.svg import to_svg

PLANS = {name: configure(name, {}).board_plan() for name in built_in()}
OF_MARKS = [name for name, plan in PLANS.items() if plan and not plan.instead]


def samples(name):
    return [pz.make(name, **options) for options in configure(name, {}).samples]


def random_states(start, seed):
    rng, states = random.Random(seed), [start]
    while not states[-1].is_over:
        states.append(states[-1].play(rng.choice(states[-1].legal_moves())))
    return states


def test_only_heaps_puzzles_dice_and_sprouts_have_no_diagrams():
    families = {built_in()[name] for name in PLANS.keys() - {*OF_MARKS, "sprouts"}}
    assert families == {"heaps", "puzzles", "dice"}
    with pytest.raises(UserError, match=r"set env\.heaps"):
        pz.make("nim").position("1 2")


@pytest.mark.parametrize("name", OF_MARKS)
def test_a_diagram_gives_its_position_back(name):
    for game in samples(name):
        for state in (state for seed in range(3) for state in random_states(game.initial(), seed)):
            again = game.position(state.diagram(), state.to_move)
            assert again.is_over == state.is_over
            assert again.returns == state.returns if state.is_over else again == state


@pytest.mark.parametrize("name", OF_MARKS)
def test_any_marks_are_refused_with_a_cause_or_play_to_an_end(name):
    game, rng, accepted = samples(name)[0], random.Random(0), 0
    plan = game.rules.board_plan()
    for trial in range(60):
        array = game.rules.setup() if trial % 2 else empty_board(game.rules, plan)
        for place in rng.sample(list(plan.places), len(plan.places) * (trial % 5) // 4):
            array[place.field] = rng.choice(place.marks).value
        to_svg(game.rules.draw(array))  # The editor draws it before it is possible.
        try:
            start = game.position(write_diagram(game.rules, array), rng.randrange(game.seats))
        except UserError as error:
            assert "is impossible: " in str(error)
            continue
        accepted += 1
        assert teaching.ending(random_states(start, trial)[-1]).reason
    assert accepted


@pytest.mark.parametrize(
    "name",
    [
        "hex",
        "y",
        "product",
        "election",
        "connect4",
        "gomoku",
        "atari_go",
        "cats_and_dogs",
        "dots_and_boxes",
        "traffic_lights",
        "pen_mancala",
    ],
)
def test_a_board_as_we_print_it_can_be_pasted(name):
    game = samples(name)[0]
    for state in random_states(game.initial(), 1)[:-1]:
        assert game.position(board_text(state).plain, state.to_move) == state


@pytest.mark.parametrize(
    "text",
    [
        "..X/.O./X..",
        "..x .o. x..",
        "\ufeffX . .\r\n . O .\r\n  . . X\r\n\r\n",
        "3 . . X 3\n2 . O . 2\n1 X . . 1\n  a b c",
        "  A B C\n1 X . .\n 2 . O .\n  3 . . X",
        "\t\tX\n\tO\t\nX\t\t\n",
        ",a,b,c\n3,,,X\n2,,O,\n1,X,,",
        "+---+---+---+\n|   |   | X |\n+---+---+---+\n|   | O |   |\n+---+---+---+\n| X |   |   |",
        '["..X", ".O.", "X.."]',
        "```\n--B\n-W-\nB--\n```\nWhite to play",
        "# From a book\n··●\n·○·\n●··  # the first row",
        "Black: a1, c3; white: B2",
    ],
)
def test_a_diagram_reads_the_same_however_it_is_written(text):
    game = pz.make("hex", size=3)
    assert game.position(text) == game.initial().play_all("a1 b2 c3")


@pytest.mark.parametrize(
    ("name", "options", "text", "cause"),
    [
        ("hex", {"size": 3}, "..X/.O.", "has 2 rows, and this board of hex has 3"),
        ("hex", {"size": 3}, "..X/.O/...", "line 2 of the diagram has 2 places"),
        ("hex", {"size": 3}, "..X/.Q./...", "line 2 of the diagram has 'Q'"),
        ("hex", {"size": 3}, "", "has 0 rows"),
        ("hex", {"size": 3}, "black: a1; white: a1", "both black and white"),
        ("hex", {"size": 3}, "black: d9", "'d9' is not a place"),
        (
            "connect4",
            {"rows": 3, "cols": 4},
            "..../.X../....",
            "floats over an empty cell in column 2",
        ),
        ("connect4", {"rows": 3, "cols": 4}, "..../OOOO/XXXX", "more than one side has four"),
        (
            "cats_and_dogs",
            {"size": 4},
            "black: a1; white: a2",
            "cat on a1 is next to the dog on a2",
        ),
        ("col", {"map": "a: b\n"}, "red: a b", "a borders b, and both are red"),
        ("col", {}, "XO.", "lists its places"),
        ("dots_and_boxes", {"rows": 1, "cols": 1}, "+-+\n| |\n+-+", "needs its owner"),
        ("hackenbush", {"edges": [[0, 1], [1, 2]]}, "erased: 1", "edge 2 has lost its connection"),
    ],
)
def test_a_bad_diagram_is_refused_with_its_cause(name, options, text, cause):
    with pytest.raises(UserError, match=cause):
        pz.make(name, **options).position(text)


def test_the_mover_is_named_or_follows_from_the_stones():
    game = pz.make("hex", size=3)
    assert [game.position(".../.X./...", seat).to_move for seat in (None, 0, "White")] == [1, 0, 1]
    assert game.position(".../.X./...\nBlack to move").to_move == 0
    with pytest.raises(UserError, match="to_move must be one of 0, 1, black, white, not 2"):
        game.position(".../.X./...", 2)


def test_a_won_position_says_so():
    assert pz.make("hex", size=3).position(".../OOO/XX.", 1).returns == (-1, 1)
    assert pz.make("atari_go", size=3).position(".../X../OX.").returns == (1, -1)


def test_gomoku_frees_the_centre_once_there_are_stones():
    assert len(pz.make("gomoku", size=5).position("black: a1").legal_moves()) == 24


def test_covered_cells_need_not_be_dominoes():
    game = pz.make("domineering", rows=2, cols=3)
    for covered in "XO#":
        assert game.position(f"{covered}../...", 0).legal_moves() == ["b1-b2", "c1-c2"]
        assert game.position(f"{covered}../...", 1).legal_moves() == ["a1-b1", "b1-c1", "b2-c2"]


def test_the_solver_keeps_to_the_rule_for_a_first_animal():
    from pencilzero.solvers.solve import Solver

    game = pz.make("cats_and_dogs", size=4)
    for dogs in "a1 d4", "a1 b2", "b2 c3", "a2 d3 c1":
        for seat in range(2):
            state = game.position(f"white: {dogs}", seat)
            assert pz.solve(state) == Solver(game, megabytes=8, use_theory=False).returns(state)


@given(st.text("XO.#/|,:;\n\t 123abc│─+-", max_size=30))
def test_any_text_is_a_position_or_a_users_mistake(text):
    for game in pz.make("hex", size=2), pz.make("dots_and_boxes", rows=1, cols=1):
        try:
            state = game.position(text)
        except UserError:
            continue
        assert game.position(state.diagram(), state.to_move) == state
