"""The rules of the games on square boards that are easy to get wrong, and what their planes say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import MOVER
from pencilzero.envs.core.picture import Patch
from pencilzero.envs.square import _chain_planes, _jumps
from pencilzero.envs.square import _pitch_planes as pitch

FIRST, SECOND, DRAW = (1, -1), (-1, 1), (0, 0)
choices = st.lists(st.integers(0, 999), max_size=40)


def after(name, moves, **options):
    return pz.make(name, **options).initial().play_all(moves)


def wander(state, picks):
    """Make the picked moves, but stop short of the end."""
    for pick in picks:
        moves = state.legal_moves()
        if (following := state.play(moves[pick % len(moves)])).is_over:
            break
        state = following
    return state


def plane(state, name):
    return state.observation()[list(state.game.encoding.planes).index(name)]


def marked(state, name):
    return {state.game.rules.grid.name(cell) for cell in np.flatnonzero(plane(state, name))}


def winning_moves(state):
    ends = {move: state.play(move) for move in state.legal_moves()}
    return {move for move, end in ends.items() if end.is_over and end.returns[state.to_move] == 1}


def jumping_position(name, diagram, mover):
    """Rows from the top: `0` and `1` are the seats' stones, and `x` is a dead bacterium."""
    rows = diagram.split()[::-1]
    size = {"size": len(rows)} if name == "infection" else {"rows": len(rows), "cols": len(rows[0])}
    game = pz.make(name, **size)
    array = game.initial().array.copy()
    array[MOVER] = mover
    array[_jumps.BOARD :] = [".01x".index(mark) for mark in "".join(rows)]
    return State(game, array)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("gomoku", "size", 8),
        ("atari_go", "size", 1),
        ("traffic_lights", "cols", 2),
        ("stop_gate", "first", "diagonal"),
        ("cats_and_dogs", "size", 7),
        ("slimetrail", "start", "a1"),
        ("slimetrail", "start", "g7"),
        ("slimetrail", "start", "h2"),
        ("dots_and_boxes", "rows", 0),
        ("pen_soccer", "width", 7),
        ("pen_soccer", "length", 9),
        ("pen_halma", "cols", 3),
        ("infection", "size", 7),
    ],
)
def test_a_bad_option_is_named_in_one_line(name, option, value):
    with pytest.raises(UserError, match=rf"\A{option} must .*{value}'?\Z"):
        pz.make(name, **{option: value})


@pytest.mark.parametrize(
    ("name", "moves", "reason"),
    [
        ("gomoku", "a1", "centre, e5"),
        ("gomoku", "e5 e5", "taken"),
        ("traffic_lights", "a1 a1 a1 a1", "already red"),
        ("stop_gate", "a1-b1 a3-b3", "are vertical"),
        ("stop_gate", "a1-b1 a1-a2", "covered"),
        ("domineering", "a1-b1", "are vertical"),
        ("cats_and_dogs", "a1", "first cat"),
        ("cats_and_dogs", "d4 e5", "first dog"),
        ("cats_and_dogs", "d4 c4", "side by side"),
        ("slimetrail", "e4 e5", "already stood"),
        ("slimetrail", "a2", "not next to the stone, on e5"),
        ("dots_and_boxes", "a1-b1 a1-b1", "already drawn"),
        ("pen_soccer", "n s", "already drawn"),
        ("pen_soccer", "e e e e n", "boundary"),
        ("pen_halma", "stop", "no chain"),
        ("pen_halma", "a10", "opponent's target"),
        ("infection", "a3", "next to a living one"),
        ("infection", "a1-c3", "from your own stone"),
    ],
)
def test_an_illegal_move_is_explained(name, moves, reason):
    with pytest.raises(UserError, match=f"move {len(moves.split())}: .*{reason}"):
        after(name, moves)


def test_a_box_earns_another_move_and_one_line_may_close_two():
    frame = after("dots_and_boxes", "a1-b1 b1-c1 a2-b2 b2-c2 a1-a2", rows=1, cols=2)
    assert frame.to_move == frame.play("b1-b2").to_move == 1
    assert frame.play_all("b1-b2 c1-c2").returns == SECOND
    assert frame.play_all("c1-c2 b1-b2").returns == FIRST


def test_boxes_on_offer_count_for_the_mover_once():
    corridor = "a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2"
    one_end = after("dots_and_boxes", f"{corridor} a1-a2", rows=1, cols=3)
    both_ends = one_end.play("d1-d2")
    assert one_end.heuristic(1) == both_ends.heuristic(0) == pytest.approx(3 / 7)
    assert plane(one_end, "box in a chain of three or more").sum() == 3


def test_a_ring_of_boxes_is_seen():
    rim = "a1-b1 b1-c1 c1-c2 c2-c3 b3-c3 a3-b3 a2-a3 a1-a2"
    state = after("dots_and_boxes", rim, rows=2, cols=2)
    assert plane(state, "box in a ring").sum() == 4
    assert plane(state, "length of the box's chain, in eighths").max() == 4 / 8


@pytest.mark.parametrize(
    ("lines", "rows", "cols", "control", "chain_rule"),
    [
        ("a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2", 1, 3, 3 - 4, (4 + 3 + 1) % 2),
        ("a1-b1 b1-c1 a2-b2 b2-c2", 1, 2, 0, (3 + 2) % 2),
        ("a1-b1 b1-c1 c1-c2 c2-c3 b3-c3 a3-b3 a2-a3 a1-a2", 2, 2, 4 - 8, (4 + 4) % 2),
    ],
)
def test_chains_are_counted_whole(lines, rows, cols, control, chain_rule):
    planes = after("dots_and_boxes", lines, rows=rows, cols=cols).observation()[:, 0, 0]
    assert planes[_chain_planes.CONTROL] == pytest.approx(control / 8)
    assert planes[_chain_planes.CHAIN_RULE] == chain_rule


def test_gomoku_may_start_anywhere_and_then_on_even_boards_too():
    start = pz.make("gomoku", size=6, free_start=True).initial()
    assert len(start.legal_moves()) == 36
    assert start.play_all("a1 a2 b1 b2 c1 c2 d1 d2 e1").returns == (1, -1)
    assert pz.make("gomoku", free_start=True).difference(pz.make("gomoku").identity()) is None


def test_gomoku_needs_exactly_five():
    gap = after("gomoku", "e5 a9 a5 c9 b5 e9 c5 g9")
    assert marked(gap, "empty cells that complete an own five") == winning_moves(gap) == {"d5"}
    too_long = gap.play_all("f5 i9")
    assert marked(too_long, "empty cells that complete an own five") == set()
    assert not too_long.play("d5").is_over


def test_in_freestyle_gomoku_longer_lines_win_too():
    gap = after("gomoku", "e5 a9 a5 c9 b5 e9 c5 g9 f5 i9", rule="freestyle")
    assert marked(gap, "empty cells that complete an own five") == winning_moves(gap) == {"d5"}
    six = gap.play("d5")
    assert gap.game.position(six.diagram()).returns == FIRST
    assert not pz.make("gomoku").position(six.diagram()).is_over
    assert len(gap.game.rules.explain_end(six.array, 0).shapes) == 1


def test_a_gomoku_that_was_stored_without_a_rule_is_standard():
    stored = pz.make("gomoku").identity()
    del stored["options"]["rule"]
    assert pz.make("gomoku").difference(stored, instance=True) is None
    freestyle = pz.make("gomoku", rule="freestyle")
    assert freestyle.difference(stored, instance=True) == "its rule is standard, not freestyle"


def test_renju_is_refused_by_name():
    with pytest.raises(UserError, match="rule must be standard or freestyle, not 'renju'"):
        pz.make("gomoku", rule="renju")


def test_in_atari_go_suicide_loses_unless_it_captures():
    assert after("atari_go", "a2 e5 b1 a1").returns == FIRST
    assert after("atari_go", "a2 a3 b1 b2 e5 a1").returns == SECOND


def test_a_shared_liberty_counts_once():
    state = after("atari_go", "a1 c1 a2 c2 b2 b3", size=4)
    assert marked(state, "own groups with two liberties") == {"a1", "a2", "b2"}


@given(choices)
def test_atari_go_counts_the_liberties_that_a_stone_would_have(picks):
    state = wander(pz.make("atari_go", size=5).initial(), picks)
    for count in "one liberty", "two liberties":
        foreseen = marked(state, f"empty points where an own stone would have {count}")
        for move in state.legal_moves():
            if not (child := state.play(move)).is_over:
                has_so_many = move in marked(child, f"opponent's groups with {count}")
                assert (move in foreseen) == has_so_many


@given(choices)
def test_traffic_lights_planes_tell_what_each_move_does(picks):
    state = wander(pz.make("traffic_lights").initial(), picks)
    wins = winning_moves(state)
    assert marked(state, "moves that complete a line") == wins
    if not wins:
        safe = {move for move in state.legal_moves() if not winning_moves(state.play(move))}
        assert marked(state, "safe moves") == safe
        even = {move for move in safe if len(marked(state.play(move), "safe moves")) % 2 == 0}
        assert marked(state, "safe moves that leave an even number of safe moves") == even


@given(choices)
def test_every_domino_is_drawn_where_it_was_played(picks):
    state, middles = pz.make("stop_gate", rows=5, cols=6).initial(), set()
    for pick in picks:
        if not state.is_over:
            action = state.legal_actions[pick % len(state.legal_actions)]
            middles.add((state.game.rules.dominoes.middle(action), ("blue", "red")[state.to_move]))
            state = state.play(state.game.actions[action])
    drawn = [s for s in state.picture().shapes if isinstance(s, Patch) and s.fill]
    assert {(tuple(np.mean(s.points, axis=0).round(6)), s.fill) for s in drawn} == middles


def test_domineering_shows_both_seats_the_same_game_when_transposed():
    vertical = after("stop_gate", "a1-a2 c3-d3 b3-b4", rows=5, cols=5)
    horizontal = after("stop_gate", "a1-b1 c3-c4 c2-d2", rows=5, cols=5)
    planes = zip(vertical.game.encoding.planes, vertical.observation(), horizontal.observation())
    differing = [name for name, one, other in planes if not np.array_equal(one, other.T)]
    assert differing == [vertical.game.encoding.reflection.plane]


def test_later_cats_and_dogs_may_stand_anywhere_and_diagonal_contact_is_allowed():
    assert {"e5", "c3"} <= set(after("cats_and_dogs", "d4 a1 h8").legal_moves())


def test_a_slimetrail_goal_wins_for_its_owner_and_a_dead_end_loses():
    assert after("slimetrail", "d4", size=4).returns == SECOND
    assert after("slimetrail", "b2 a1", size=4).returns == FIRST
    assert after("slimetrail", "b4 b3 a3 a4", size=4).returns == SECOND
    assert after("slimetrail", "", start="B2").legal_moves()[0] == "a1"


def test_the_posts_bounce_and_the_middle_of_the_goal_mouth_does_not():
    near = after("pen_soccer", "n", width=4, length=4)
    post, mouth = near.play("ne"), near.play("n")
    assert (post.to_move, mouth.to_move) == (1, 0)
    assert set(post.legal_moves()) == {"nw", "w", "s", "se"}
    assert post.play("nw").returns == mouth.play("n").returns == FIRST


def test_a_kick_into_a_corner_loses_and_a_crossing_does_not_bounce():
    assert after("pen_soccer", "ne ne", width=4, length=4).returns == FIRST
    assert after("pen_soccer", "ne w se").to_move == 1
    assert after("pen_soccer", "ne w s").to_move == 0


@given(choices)
def test_pen_soccer_sees_whether_this_turn_can_score(picks):
    state = wander(pz.make("pen_soccer", width=4, length=4).initial(), picks)
    waiting, visited = [state], set()
    while waiting:
        kicker = waiting.pop()
        for child in map(kicker.play, kicker.legal_moves()):
            if not (ball := marked(child, "the ball")) <= visited:
                visited |= ball
                if not child.is_over and child.to_move == state.to_move:
                    waiting.append(child)
    planes, names = (
        state.observation().reshape(len(pitch.PLANES), -1),
        state.game.rules.grid.names(),
    )
    goal = {name for name, value in zip(names, planes[pitch.PROGRESS]) if value == pitch.GOAL}
    assert len(goal) == 3
    assert (planes[pitch.FURTHEST] @ planes[pitch.HERE] > 1.5) == bool(visited & goal)


def test_pen_soccer_marks_the_way_to_a_goal_that_takes_a_bounce():
    state = after("pen_soccer", "nw e", width=4, length=4)
    assert marked(state, pitch.PLANES[pitch.BEST]) == {"b6", "d6"}  # the two posts


def test_pen_soccer_counts_the_turns_to_a_goal_without_the_bounces():
    game = pz.make("pen_soccer", width=4, length=4)
    nearness = game.initial().observation()[pitch.OURS].ravel()
    turns = {name: 4 / near - 4 for name, near in zip(game.rules.grid.names(), nearness) if near}
    assert [turns[point] for point in ("c7", "b6", "c6", "c5", "c4")] == pytest.approx(
        [0, 0, 1, 1, 2], abs=1e-5
    )
    assert "a1" not in turns  # beside the goal, off the pitch


@pytest.mark.parametrize("name", ["pen_soccer", "pen_halma"])
@given(choices)
def test_the_second_seat_sees_the_reflection_of_what_the_first_would(name, picks):
    game = pz.make(name)
    reflection, array = game.encoding.reflection, game.initial().array.copy()
    images = [*reflection.actions, len(reflection.actions)]  # `stop` stays as it is
    array[MOVER] = 1
    state, twin = game.initial(), State(game, array)
    for pick in picks:
        action = state.legal_actions[pick % len(state.legal_actions)]
        state, twin = State(game, state.array, action), State(game, twin.array, images[action])
        if state.is_over:
            break
        seen = np.flip(twin.observation(), {"flip": 1, "mirror": 2}[reflection.how])
        planes = zip(game.encoding.planes, state.observation(), seen)
        differing = [name for name, one, other in planes if not np.allclose(one, other, atol=1e-6)]
        assert differing == [reflection.plane]


def test_a_halma_chain_goes_on_only_from_the_new_stone():
    state = jumping_position("pen_halma", "..... ..... ..... 1.... ..... 1.... 00.11", mover=0)
    chain = state.play("a3")
    assert (chain.to_move, chain.legal_moves()) == (0, ["a5", "stop"])
    assert chain.play("stop").to_move == chain.play("a5").to_move == 1


def test_halma_skips_a_seat_with_no_jump_and_scores_a_stalemate():
    alone = jumping_position("pen_halma", "..... ..... ..... ..... 0.... 0...1", mover=0)
    assert alone.play("a3").legal_moves() == ["a4"]
    assert jumping_position("pen_halma", "1... .... .... 00.0", 0).play("c1").returns == SECOND
    assert jumping_position("pen_halma", ".... .... .... 00.0", 0).play("c1").returns == DRAW


def test_a_third_stone_in_the_halma_target_wins_at_once():
    assert jumping_position("pen_halma", "..00 .... ..1. ..0.", 0).play("c3").returns == FIRST


def test_a_dead_bacterium_neither_counts_nor_grows_nor_is_jumped():
    state = jumping_position("infection", "...... .....0 ...... ...... .0.... 11....", mover=1)
    killed = state.play("a1-c3")
    assert marked(killed, "living bacteria") == {"f5"}
    assert set(killed.legal_moves()) == {"e6", "f6", "e5", "e4", "f4"}
    assert "b1-b3" in state.legal_moves()
    assert "b1-b3" not in killed.play("f6").legal_moves()


def test_bacteria_win_with_half_of_the_cells_and_lose_when_nobody_can_move():
    assert jumping_position("infection", "0000 000. .... 1...", 0).play("d3").returns == FIRST
    assert jumping_position("infection", "0000 00x. 1111 1111", 1).play("d3").returns == SECOND
    walled_in = jumping_position("infection", "0x.. xx.. .... ...1", 1)
    assert walled_in.play("d2").to_move == 1
