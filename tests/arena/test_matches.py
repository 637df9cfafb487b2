from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.agents.uniform import RandomAgent
from pencilzero.arena.matches import play_match, seatings
from pencilzero.arena.openings import Book, read_openings
from pencilzero.arena.records import sets_of
from pencilzero.base.errors import UserError


class Watched(RandomAgent):
    """Notes the size of each batch, and fails on the states that it is told to."""

    def __init__(self, game, timed=False, fails=lambda state: False):
        super().__init__(game)
        self.timed, self.fails, self.batches = timed, fails, []

    def _choose(self, states, seeds):
        self.batches.append(len(states))
        if any(map(self.fails, states)):
            raise RuntimeError("out of\nideas")
        return super()._choose(states, seeds)


class Illegal:
    def choose(self, state):
        return "z99"


@pytest.mark.parametrize(
    ("agents", "seats", "ways"),
    [(1, 1, 1), (2, 2, 2), (2, 3, 6), (3, 3, 6), (2, 4, 14), (4, 4, 24)],
)
def test_every_agent_sits_in_every_seat_equally_often(agents, seats, ways):
    sittings = Counter(sitting for way in seatings(agents, seats) for sitting in enumerate(way))
    assert len(set(seatings(agents, seats))) == ways
    assert len(sittings) == agents * seats and len(set(sittings.values())) == 1


def test_each_opening_is_played_from_both_seats_and_replays(small_game):
    records = play_match(small_game, {"a": Watched(small_game), "b": Watched(small_game)}, 20)
    openings = set()
    for first, second in sets_of(records):
        assert (first["seats"], second["seats"]) == (["a", "b"], ["b", "a"])
        length = first["opening_moves"]
        assert first["moves"][:length] == second["moves"][:length]
        openings.add(tuple(first["moves"][:length]))
    assert len(records) == 40 and len(openings) >= 19
    for record in records:
        assert list(small_game.initial().play_all(record["moves"]).returns) == record["returns"]


def test_untimed_agents_are_batched_and_timed_ones_play_the_same_games_singly(small_game):
    batched, timed = Watched(small_game), Watched(small_game, timed=True)
    together = play_match(small_game, {"a": batched, "b": Watched(small_game)}, 10)
    apart = play_match(small_game, {"a": timed, "b": Watched(small_game)}, 10)
    assert max(batched.batches) >= 10 and max(timed.batches) == 1
    for record in apart:
        times = dict(zip(record["seats"], record.pop("seconds_per_move", [0, 0])))
        assert times["a"] is not None and not times["b"]
    assert sets_of(together) == sets_of(apart)


@pytest.mark.parametrize("timed", [False, True])
def test_an_error_stops_the_match_and_is_no_lost_game(small_game, timed):
    doomed = Book().opening(small_game, (0, 1), 3).state
    agents = {"a": Watched(small_game, timed, lambda s: s == doomed), "b": Watched(small_game)}
    with pytest.raises(ValueError, match=r"a cannot play .*RuntimeError: out of ideas \(.*line"):
        play_match(small_game, agents, 8)


def test_with_three_seats_the_others_share_a_forfeited_game():
    game = pz.make("triskelion")
    agents = {"bad": Illegal(), "b": RandomAgent(game), "c": RandomAgent(game)}
    for record in play_match(game, agents, 1):
        assert record["returns"] == [-0.5 if name == "bad" else 0.25 for name in record["seats"]]
        assert "'z99' is not a move" in record["forfeit"]["reason"]


@given(st.integers(0, 2**32 - 1), st.none() | st.integers(0, 19))
def test_a_random_opening_never_ends_the_game(small_game, seed, length):
    opening = Book(seed, length).opening(small_game, (0, 1), 0)
    assert opening.state == small_game.initial().play_all(opening.moves)
    assert not opening.state.is_over
    assert len(opening.moves) <= (5 if length is None else length)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_openings_are_read_as_people_save_them(small_game, tmp_path, encoding):
    path = tmp_path / "openings.txt"
    path.write_bytes('# mine\r\n3 3\r\n\r\n"1","2",\r\n,,\r\n4\t5  # wide\r\n223'.encode(encoding))
    assert read_openings(path, small_game) == (("3", "3"), ("1", "2"), ("4", "5"), ("2", "2", "3"))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("3\n1 9", "line 2: move 2: '9' is not a move"),
        ("1 2 1 2 1 2 1", "line 1: this opening ends the game"),
        ("# none", "holds no openings"),
    ],
)
def test_a_bad_opening_is_named_by_its_line(small_game, tmp_path, text, problem):
    (tmp_path / "openings.txt").write_text(text)
    with pytest.raises(UserError, match=problem):
        read_openings(tmp_path / "openings.txt", small_game)
