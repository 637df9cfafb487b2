import itertools
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.checking.playouts import random_games
from pencilzero.envs.graphs._sprouts.reading import Reading

# A second implementation, on lists. A position is a list of regions, a region a list of
# boundaries, and a boundary the list of the spots met along it. A lone spot's is `[spot]`.


def lives(position):
    walks = [walk for region in position for walk in region]
    ends = Counter(spot for walk in walks if len(walk) > 1 for spot in walk)
    return {spot: 3 - ends[spot] for walk in walks for spot in walk}


def arc(walk, first, steps):
    if len(walk) == 1:
        return walk
    return [walk[(first + step) % len(walk)] for step in range(steps + 1)]


def plain_successors(position):
    """The position after every move. Like the game, it draws each curve from both ends."""
    left = lives(position)
    new = len(left)
    for index, region in enumerate(position):
        elsewhere = position[:index] + position[index + 1 :]
        corners = [(b, i) for b, walk in enumerate(region) for i in range(len(walk))]
        for (b, i), (c, j) in itertools.product(corners, repeat=2):
            one, other = region[b], region[c]
            if min(left[one[i]], left[other[j]]) < (2 if one[i] == other[j] else 1):
                continue
            rest = [walk for k, walk in enumerate(region) if k not in (b, c)]
            if b != c:
                joined = [*arc(one, i, len(one)), new, *arc(other, j, len(other)), new]
                yield [*elsewhere, [joined, *rest]]
                continue
            steps = (j - i) % len(one)
            for choice in itertools.product((0, 1), repeat=len(rest)):
                halves = [[[*arc(one, i, steps), new]], [[*arc(one, j, len(one) - steps), new]]]
                for side, walk in zip(choice, rest):
                    halves[side].append(walk)
                yield elsewhere + halves


def shape(position):
    """A hash that ignores how spots are numbered, and in what order things are listed."""
    corners = {
        (r, b, i): (spot, (r, b, (i + 1) % len(walk)))
        for r, region in enumerate(position)
        for b, walk in enumerate(region)
        for i, spot in enumerate(walk)
    }
    colour = dict.fromkeys(corners, 1)
    for _ in range(10):
        by_spot, by_region = Counter(), Counter()
        for corner, (spot, _) in corners.items():
            by_spot[spot] += colour[corner]
            by_region[corner[0]] += colour[corner]
        colour = {
            c: hash((colour[c], colour[after], after == c, by_spot[spot], by_region[c[0]]))
            for c, (spot, after) in corners.items()
        }
    return hash(tuple(sorted(colour.values())))


def shape_of(state):
    regions = Reading(state.array).regions().values()
    return shape([[[corner // 3 for corner in walk] for walk in walks] for walks in regions])


def turns(state):
    """The state after every sequence of decisions that makes a whole turn."""
    for move in state.legal_moves():
        after = state.play(move)
        yield from turns(after) if after.to_move == state.to_move else [after]


def start(spots, **options):
    return pz.make("sprouts", spots=spots, **options).initial()


@settings(max_examples=20)
@given(st.integers(1, 5), st.integers(0, 2**32))
def test_every_turn_agrees_with_a_plain_implementation(spots, seed):
    rng = random.Random(seed)
    state, position = start(spots), [[[spot] for spot in range(spots)]]
    while True:
        ours = list(turns(state))
        theirs = [(shape(after), after) for after in plain_successors(position)]
        assert Counter(map(shape_of, ours)) == Counter(key for key, _ in theirs)
        if not ours:
            break
        state = rng.choice(ours)
        position = dict(theirs)[shape_of(state)]


@pytest.mark.parametrize(("misere", "winners"), [(False, [1, 1, 0, 0]), (True, [0, 1, 1, 1])])
def test_the_published_winners(misere, winners):
    assert [pz.solve(start(n, misere=misere)).index(1) for n in (1, 2, 3, 4)] == winners


def curves_left(state, known):
    if state not in known:
        known[state] = {1 + n for after in turns(state) for n in curves_left(after, known)} or {0}
    return known[state]


@pytest.mark.parametrize("spots", [1, 2, 3])
def test_games_have_every_length_from_2n_to_3n_minus_1(spots):
    assert curves_left(start(spots), {}) == set(range(2 * spots, 3 * spots))


@pytest.mark.parametrize("spots", [4, 6, 8, 12])
def test_larger_games_last_from_2n_to_3n_minus_1_curves(spots):
    for visit in random_games(pz.make("sprouts", spots=spots), 20, seed=0):
        if visit.state.is_over:
            curves = len(Reading(visit.state.array).spots) - spots
            assert 2 * spots <= curves <= 3 * spots - 1
            assert visit.state.returns.index(1) == (curves - 1) % 2


def test_openings_of_one_shape_are_one_state():
    # A line, or a loop that parts the other five spots 0:5, 1:4 or 2:3.
    assert len(set(turns(start(6)))) == 4


def test_a_loop_asks_for_the_side_of_each_other_component():
    state = start(3).play_all("2a 2a")
    for side in "1a", "1b":
        assert (state.to_move, state.legal_moves()) == (0, ["1a", "1b"])
        assert "with 1a or with 1b?" in state.game.rules.text(state.array)
        state = state.play(side)
    assert state.to_move == 1
    with pytest.raises(UserError, match="would cross a line"):
        lone = [spot for spot in range(4) if Reading(state.array).lives(spot) == 3]
        state.play_all(f"{spot + 1}a" for spot in lone)


def test_exactly_the_illegal_moves_have_a_reason():
    game = pz.make("sprouts", spots=4)
    for visit in random_games(game, 20, seed=1):
        reading = Reading(visit.state.array)
        allowed = [reading.objection(corner) is None for corner in game.rules.corners()]
        assert allowed == visit.state.legal_mask().tolist()


def test_text_lists_lives_and_boundaries():
    state = start(2).play("2a")
    assert state.game.rules.text(state.array).splitlines() == [
        "Lines that each spot can still take:  1:3  2:3",
        "Regions, with the sides met along each boundary (* is a full spot):",
        "  (1a) (2a)",
        "The curve starts at 2a. Where does it end?",
    ]


def test_positions_that_look_alike_to_the_network_stay_alike():
    seen, twins = {}, 0
    for visit in random_games(pz.make("sprouts", spots=4), 150, seed=2):
        twin = seen.setdefault(visit.state.observation().tobytes(), visit.state)
        twins += twin != visit.state
        assert twin.legal_moves() == visit.state.legal_moves()
        for move in twin.legal_moves() if twin != visit.state else []:
            assert (twin.play(move).observation() == visit.state.play(move).observation()).all()
    assert twins > 100


@pytest.mark.parametrize("spots", [0, 13])
def test_spots_out_of_range_are_refused(spots):
    with pytest.raises(UserError, match="spots must be from 1 to 12"):
        start(spots)
