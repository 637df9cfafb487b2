"""A `PythonGame` behind the compiled entry points plays exactly as its own objects do."""

import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero import kit
from pencilzero.base.errors import GameError
from pencilzero.envs.core.rules import REGISTERED
from pencilzero.envs.plain import positions
from pencilzero.training.targets import Positions, examples_of


@pytest.fixture(autouse=True)
def only_built_in_games_afterwards():
    pz.games()
    before = dict(REGISTERED)
    yield
    pz.games()
    REGISTERED.clear()
    REGISTERED.update(before)


class Takeaway(kit.PythonGame):
    actions = ["1", "2", "3"]

    def __init__(self, stones=21):
        self.stones, self.to_move = stones, 0

    def legal_moves(self):
        return [move for move in self.actions if int(move) <= self.stones]

    def play(self, move):
        after = copy.copy(self)
        after.stones, after.to_move = self.stones - int(move), 1 - self.to_move
        return after

    @property
    def returns(self):
        return (-1, 1) if self.to_move == 0 else (1, -1)

    def observation(self):
        return [self.stones]


class Hashed(Takeaway):
    def __eq__(self, other):
        return vars(self) == vars(other)

    def __hash__(self):
        return self.stones


@dataclass(frozen=True, slots=True)
class Strip(kit.PythonGame):
    """Fill a strip. Three seats score the length of their longest run."""

    cells: tuple = (-1,) * 6
    to_move: int = 0

    seats = 3
    actions = range(6)

    def legal_moves(self):
        return np.flatnonzero(np.array(self.cells) < 0)

    def play(self, move):
        cells = *self.cells[:move], self.to_move, *self.cells[move + 1 :]
        return type(self)(cells, (self.to_move + 1) % 3)

    @property
    def scores(self):
        return [
            sum(a == b == seat for a, b in zip(self.cells, self.cells[1:])) for seat in range(3)
        ]

    @property
    def returns(self):
        return [score - sum(self.scores) / 3 for score in self.scores]

    def observation(self):
        return [[[cell == seat for cell in self.cells]] for seat in range(3)]

    def symmetries(self):
        return [(lambda planes: planes[..., ::-1], lambda move: 5 - move)]


def game_of(base, options=None, **members):
    type("Mine", (base,), members, name="mine")
    return pz.make("mine", **options or {})


def test_options_are_the_keyword_arguments_that_a_command_can_give():
    def start(self, stones=5, komi: float = 0, tag="", limit: int | None = None, board=None):
        Takeaway.__init__(self, stones)

    game = game_of(Takeaway, {"stones": "7", "komi": "0.5", "limit": "3"}, __init__=start)
    assert game.options == {"stones": 7, "komi": 0.5, "tag": "", "limit": 3}
    with pytest.raises(ValueError, match="komi takes a number, not 'nan'"):
        pz.make("mine", komi="nan")


def test_seats_may_be_an_option():
    def start(self, seats=2):
        self.seats, self.stones, self.to_move = seats, 4, 0

    shared = property(lambda self: (0,) * self.seats)
    assert game_of(Takeaway, {"seats": 4}, __init__=start, returns=shared).seats == 4


def test_a_dataclass_with_slots_registers_itself():
    @dataclass(frozen=True, slots=True)
    class Short(Strip, name="short"):
        width: int = 6

    assert pz.make("short", width=5).options["width"] == 5


@pytest.mark.parametrize("room", [2**26, 1])
def test_states_agree_with_the_objects_however_few_are_kept(monkeypatch, room):
    game = game_of(Strip)
    monkeypatch.setattr(positions, "GENERATION_BYTES", room)

    @given(st.permutations(range(6)))
    def agree(moves):
        states, own = [game.initial()], [Strip()]
        for move in moves:
            states.append(states[-1].play(str(move)))
            own.append(own[-1].play(move))
        for state, position in zip(reversed(states), reversed(own), strict=True):
            assert state.legal_actions.tolist() == position.legal_moves().tolist()
            assert game.rules.position_of(state.array).cells == position.cells
        assert states[-1].returns == tuple(own[-1].returns)
        assert states[-1].scores == tuple(own[-1].scores)

    agree()
    assert game.is_graded


def test_memory_is_bounded(monkeypatch):
    game = game_of(Takeaway, {"stones": 40})
    monkeypatch.setattr(positions, "GENERATION_BYTES", 200_000)
    pz.agent("rollout:300", game).choose(game.initial())
    table = game.rules.parts.positions
    assert 0 < len(table._young) + len(table._old) < 200


def test_equal_positions_are_one_state_even_after_they_are_forgotten():
    start = game_of(Hashed).initial()
    first = start.play_all("1 2")
    assert np.array_equal(first.array, start.play_all("2 1").array)
    start.game.rules.parts.positions.forget()
    second = start.play_all("2 1")
    assert not np.array_equal(first.array, second.array)
    assert len({first, second, start.play("3")}) == 2


def test_transpositions_let_the_solver_finish():
    assert pz.solve(game_of(Hashed, {"stones": 400}).initial()) == (-1, 1)


def test_a_game_is_drawn_at_its_own_limit():
    start = game_of(Hashed, longest=3).initial()
    assert start.play_all("1 1 1").returns == (0, 0)
    assert start.play("3") != start.play_all("1 1 1")
    assert pz.solve(start) == (0, 0)


def test_a_state_that_is_kept_for_learning_needs_no_python(monkeypatch):
    game = game_of(Strip)
    state, mirrored = (game.initial().play_all(moves) for moves in ("0 2", "5 3"))
    kept = Positions.blank(game, 2)
    kept.states[:] = state.array
    wanted = [(each.observation(), each.legal_mask()) for each in (state, mirrored)]
    game.rules.keep_for_learning(kept.states)
    monkeypatch.setattr(game.rules.parts.positions, "_answers", None)
    examples = examples_of(game, kept, np.arange(2))
    for row, (planes, mask) in enumerate(wanted):
        assert np.array_equal(examples.observations[row], planes)
        assert np.array_equal(examples.legal[row], mask)


def test_given_spots_are_the_encodings():
    game = game_of(Strip, spots=lambda self, move: [(1, 0, move)] if move else [(0, 5)])
    assert [list(spots) for spots in game.encoding.spots[:2]] == [[(0, 5)], [(1, 1)]]


def test_an_exception_comes_out_of_a_search_with_the_games_part_of_the_traceback():
    failing = []

    def play(self, move):
        return 1 / 0 if failing and self.stones < 19 else Takeaway.play(self, move)

    game = game_of(Takeaway, play=play)
    failing.append(True)
    with pytest.raises(GameError, match=r"(?s)failed after '\d .*1 / 0.*ZeroDivision") as raised:
        pz.agent("rollout:50", game).choose(game.initial())
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert str(raised.value).count("File ") == 1
    failing.clear()
    assert pz.agent("rollout:50", game).choose(game.initial()) in game.actions


def test_ctrl_c_in_the_games_code_comes_out_as_it_is():
    game = game_of(Takeaway)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(game.rules.kind, "play", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        pz.agent("rollout:50", game).choose(game.initial())


def test_graded_returns_that_random_games_never_show_must_be_declared():
    def play(self, move):
        after = Takeaway.play(self, move)
        after.only_ones = getattr(self, "only_ones", True) and move == "1"
        return after

    rare = property(lambda self: (0.5, -0.5) if self.only_ones else (1, -1))
    with pytest.raises(GameError, match="graded = True"):
        game_of(Takeaway, play=play, returns=rare).initial().play_all(["1"] * 21)
    declared = game_of(Takeaway, play=play, returns=rare, graded=True)
    assert declared.initial().play_all(["1"] * 21).returns == (0.5, -0.5)


def test_names_may_depend_on_the_position():
    def name_of(self, move):
        return {"1": f"To {self.stones - 1}, slowly", "2": "Bx", "3": "bx"}[move]

    start = game_of(Takeaway, name_of=name_of).initial()
    assert start.legal_moves() == ["To 20, slowly", "Bx", "bx"]
    line = start.split_moves("to 20 slowly bx, Bx To 14, slowly")
    assert line == ["To 20, slowly", "bx", "Bx", "To 14, slowly"]
    assert start.game.rules.position_of(start.play_all(line).array).stones == 14
    assert pz.agent("rollout:20", start.game).choose(start) in start.legal_moves()
    with pytest.raises(ValueError, match="'To 3' is not among To 20"):
        start.play("To 3")


def test_chance_may_share_its_names_with_a_seat():
    def play(self, move):
        after = Takeaway.play(self, move)
        after.to_move = 0 if self.to_move == kit.CHANCE else kit.CHANCE
        return after

    members = {
        "seats": 1,
        "outcomes": ["1", "0"],
        "play": play,
        "legal_moves": lambda s: [] if s.stones <= 0 else s.outcomes if s.to_move else ["1", "2"],
        "chances": lambda self: {"0": 0.25, "1": 0.75},
        "returns": property(lambda self: (1,) if self.to_move == 0 else (-1,)),
    }
    game = game_of(Hashed, {"stones": 2}, **members)
    assert (game.actions, game.outcomes) == (["1", "2", "3", "0"], ["1", "0"])
    assert game.initial().play("1").chances() == {"1": 0.75, "0": 0.25}
    assert pz.solve(game.initial()) == pytest.approx((0.5,))


def test_a_position_without_text_shows_its_attributes():
    state = game_of(Takeaway).initial().play("2")
    assert state.game.rules.text(state.array) == "stones: 19\nto_move: 1"
    assert not state.picture().shapes


def test_a_state_of_a_game_file_survives_pickling():
    game = pz.make("plain_connect4", game_file=f"{__file__}/../../../examples/connect4.py")
    state = game.initial().play_all("4 4 3")
    assert pickle.loads(pickle.dumps(state)) == state


def test_what_runs_and_agents_store_of_a_game_never_changes():
    game = game_of(Takeaway, {"stones": 4})
    states = np.array([game.initial().play("2").array])
    assert (game.state_size, states[0, :7].tolist()) == (53, [1, 0, 0, 1, 0b011, 1, 0])
    game.rules.keep_for_learning(states)
    assert states[0, :5].tolist() == [1, 0, 0, -1, 0b011]
    assert states[0, 5:7].view(np.float32).tolist() == [2]
    assert game.identity()["rules_digest"] == "d4764851ae99e1ef"
