import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.agents.searching import NetworkAgent
from pencilzero.mcts.network import FunctionEvaluator, NetworkEvaluator
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.report import report as report_of
from pencilzero.mcts.results import discount_noise
from pencilzero.mcts.search import Search, seed_thread
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.weights import new_weights
from pencilzero.models.tables.wiring import wiring_of


class Uniform(NetworkEvaluator):
    """A network that knows nothing, and notes the size of each batch."""

    def __init__(self, game, logits=0.0):
        self.game, self.logits, self.sizes = game, logits, []

    def __call__(self, observations):
        self.sizes.append(rows := len(observations))
        logits = np.zeros((rows, len(self.game.actions)), np.float32) + np.float32(self.logits)
        return logits, np.zeros((rows, self.game.seats), np.float32)


def search(state, simulations, network=None, cache_mb=0, **options):
    searcher = Search(state.game, SearchOptions(**options), 1, 3 * simulations + 1, cache_mb)
    searcher.start(np.stack([state.array]), simulations)
    searcher.run(network or Uniform(state.game))
    return searcher


@functools.cache
def outcomes(state):
    """The returns that perfect play can lead to, however seats break their ties."""
    if state.is_over:
        return {state.returns}
    options = [outcomes(state.play(move)) for move in state.legal_moves()]
    secured = max(min(returns[state.to_move] for returns in option) for option in options)
    return {r for option in options for r in option if r[state.to_move] >= secured}


def late_position(game, seed, moves_left):
    rng, states = np.random.default_rng(seed), [game.generate(seed)]
    while not states[-1].is_over:
        states.append(states[-1].play(rng.choice(states[-1].legal_moves())))
    return states[max(len(states) - 1 - moves_left, 0)]


@pytest.mark.parametrize("options", [{}, {"gumbel": True}, {"leaves": 8}], ids=str)
@pytest.mark.parametrize(
    ("name", "settings", "moves_left"),
    [
        ("dots_and_boxes", {"rows": 1, "cols": 2}, 7),
        ("dots_and_boxes", {"rows": 2, "cols": 2}, 7),
        ("connect4", {"rows": 3, "cols": 4}, 8),
        ("hex", {"size": 2, "swap": True}, 5),
        ("nim", {"heaps": [1, 2, 4], "misere": True}, 7),
        ("sudoku", {"size": 4}, 16),
    ],
)
def test_enough_simulations_find_the_exact_value(name, settings, moves_left, options):
    game = pz.make(name, **settings)
    for seed in range(4):
        state = late_position(game, seed, moves_left)
        report = report_of(search(state, 30_000, cache_mb=1, **options))
        (exact,) = outcomes(state)
        assert report.values == pytest.approx(exact, abs=0 if report.is_proved else 0.05)
        assert report.is_proved or not any(exact)  # a draw needs every move refuted, which is slow
        assert outcomes(state.play(game.actions[report.line[0]])) == outcomes(state)


def test_a_draw_is_proved():
    report = report_of(search(pz.make("connect4", rows=3, cols=3).initial().play_all("123"), 2000))
    assert (report.is_proved, report.values) == (True, (0, 0))


def test_without_proofs_values_still_follow_the_seat_that_moves_again():
    game = pz.make("dots_and_boxes", rows=1, cols=2)
    state = game.initial().play_all("a1-b1 a2-b2 a1-a2 b1-c1 b2-c2")
    report = report_of(search(state, 500, proofs=False))
    assert not report.is_proved
    assert game.actions[report.line[0]] == "b1-b2"
    assert report.values == pytest.approx((-1, 1), abs=0.02)


def test_three_seats_prove_only_what_no_kingmaker_can_change():
    game, proved, open_ended = pz.make("triskelion", size=2), 0, 0
    for seed in range(40):
        state = late_position(game, seed, 1 + seed % 4)
        report = report_of(search(state, 3000))
        if report.is_proved:
            assert outcomes(state) == {report.values}
        proved += report.is_proved
        open_ended += len(outcomes(state)) > 1
    assert proved > 0
    assert open_ended > 0


def test_the_quickest_win_is_played():
    state = pz.make("connect4").initial().play_all("445566")
    assert pz.agent("rollout:300", state.game).choose(state) in ("3", "7")


def test_one_search_fills_batches_and_spends_exactly_its_budget():
    game = pz.make("hex", size=5)
    searcher = search(game.initial(), 400, network := Uniform(game), leaves=8)
    assert sum(move.visits for move in report_of(searcher).moves) == 400
    assert np.mean(network.sizes) > 7
    assert not searcher.forest.nodes["pending"].any()


def test_a_temperature_spreads_the_visits_and_leaves_the_reported_priors_alone():
    game, logits = pz.make("connect4"), np.arange(7.0)
    warm, halved = (
        report_of(search(game.initial(), 200, Uniform(game, given), temperature=temperature)).moves
        for given, temperature in ((logits, 2.0), (logits / 2, 1.0))
    )
    assert [move.visits for move in warm] == [move.visits for move in halved]
    assert [move.prior for move in warm] == pytest.approx(np.exp(logits) / np.exp(logits).sum())


@pytest.mark.parametrize(("caution", "chosen"), [(0.0, "1"), (1.0, "2"), (0.01, "3")])
def test_caution_weighs_a_moves_value_against_its_visits(caution, chosen):
    game = pz.make("connect4", cols=3)
    searcher = search(game.initial(), 3, caution=caution)
    children = searcher.forest.nodes[1:4]
    children["visits"] = 100, 64, 1
    children["total"][:, 0] = children["visits"] * [0.1, 0.3, 0.9]
    assert game.actions[searcher.results().actions[0]] == chosen


@pytest.mark.parametrize(("played", "lost"), [(0, 0.2), (1, 0.0), (2, -0.6)])
def test_a_move_that_noise_chose_counts_as_luck(played, lost):
    forest = search(pz.make("connect4", cols=3).initial(), 3).forest
    forest.nodes[1:4]["total"][:, :2] = np.outer([0.1, 0.3, 0.9], [1, -1])
    policy, (values, luck) = np.float32([0.2, 0.7, 0.1]), np.zeros((2, 2), np.float32)
    discount_noise(forest, 0, policy, played, values, luck)
    assert values == pytest.approx([0.3, -0.3])
    assert luck == pytest.approx([-lost, lost], abs=1e-6)


def test_the_cache_saves_evaluations():
    game = pz.make("connect4")
    search(game.initial(), 1000, plain := Uniform(game))
    search(game.initial(), 1000, cached := Uniform(game), cache_mb=1)
    assert sum(cached.sizes) < 0.8 * sum(plain.sizes)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=2), st.integers(1, 4))
def test_reuse_keeps_the_subtree_whole(columns, leaves):
    game = pz.make("connect4")
    searcher = search(game.initial(), 300, leaves=leaves)
    state = game.initial().play_all([str(column + 1) for column in columns])
    forest = searcher.forest
    used = slice(forest.trees["next_node"][0])
    before = forest.nodes["visits"][used][(forest.states[used] == state.array).all(axis=1)].max()

    searcher.start(np.stack([state.array]), 100, reuse=True)
    assert forest.nodes["visits"][0] == before
    searcher.run(Uniform(game))
    assert forest.nodes["visits"][0] == before + 100
    for index in range(forest.trees["next_node"][0]):
        node, position = forest.nodes[index], pz.State(game, forest.states[index])
        edges = forest.edges[node["first_edge"] :][: node["edge_count"]]
        assert list(edges["action"]) == list(position.legal_actions)
        for action, child, _ in edges[edges["child"] >= 0]:
            assert forest.nodes["parent"][child] == index
            assert pz.State(game, forest.states[child]) == position.play(game.actions[action])


def test_an_illegal_move_takes_no_prior_from_the_legal_ones():
    game = pz.make("connect4", rows=3, cols=3)
    network = Uniform(game, logits=[1e4, -1e4, -1e4])
    report = report_of(search(game.initial().play_all("111"), 0, network))
    assert [move.prior for move in report.moves] == [0.5, 0.5]


def test_an_output_that_is_not_finite_stops_the_search():
    game = pz.make("connect4")
    with pytest.raises(FloatingPointError, match="not finite"):
        search(game.initial(), 10, Uniform(game, logits=np.nan))


def test_a_long_game_needs_no_deep_stack():
    game = pz.make("nim", heaps=[255] * 5)
    network = Uniform(game, logits=-50.0 * np.arange(len(game.actions)))  # always the first move
    assert len(report_of(search(game.initial(), 1100, network)).line) > 1000


def test_a_move_does_not_depend_on_the_rest_of_the_batch():
    game = pz.make("hex", size=4)
    states = [late_position(game, seed, 6) for seed in range(8)]
    for agent in NetworkAgent(game, Uniform(game), 50), pz.agent("rollout:50", game):
        alone = [agent.choose_many([state], [seed])[0] for seed, state in enumerate(states)]
        assert agent.choose_many(states, range(8)) == alone


def test_no_simulations_means_the_network_alone():
    game = pz.make("connect4")
    agent = NetworkAgent(game, Uniform(game, logits=[0, 0, 0, 0, 0, 1, 0]), 0)
    state = game.initial().play_all("112233")  # column 4 wins, but only a search would see it
    assert agent.choose(state) == "6"
    assert sum(agent.analyze(state).visits.values()) == 0


def test_forced_moves_cost_no_simulation_and_stay_in_the_line():
    game = pz.make("sudoku")
    network, start = Uniform(game), game.generate(0, difficulty=0)
    report = report_of(search(start, 1, network))
    assert report.is_proved
    assert sum(network.sizes) == 1
    assert start.play_all([game.actions[action] for action in report.line]).returns == (1,)


def test_forced_moves_count_towards_the_length_of_a_win():
    state = pz.make("digital_deletions", digits="10", misere=False).initial().play("2:x")
    searcher = search(state, 10)
    assert searcher.forest.nodes[0]["proof_length"] == len(report_of(searcher).line) == 2


def test_gumbel_gives_the_one_open_move_all_that_refuting_the_others_leaves():
    game = pz.make("connect4")
    threatened = game.initial().play_all("11223")
    network = Uniform(game, logits=[0, 0, 0, 9, 0, 0, 0])  # It looks at the winning reply first.
    moves = report_of(search(threatened, 32, network, gumbel=True)).moves
    assert [move.visits for move in moves] == [2, 2, 2, 20, 2, 2, 2]


def test_gumbel_noise_samples_from_the_prior():
    game, priors, draws = pz.make("connect4"), np.array([1, 2, 3, 4, 5, 10, 25]) / 50, 4000
    seed_thread(0)
    for noisy, expected in (True, priors), (False, np.eye(7)[6]):
        batch = Search(game, SearchOptions(gumbel=True, noisy=noisy), draws, nodes=2)
        batch.start(np.stack([game.initial().array] * draws), 0)
        batch.run(Uniform(game, np.log(priors)))
        shares = np.bincount(batch.results().actions, minlength=7) / draws
        assert shares == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize("gumbel", [False, True])
def test_a_table_network_searches_inside_the_kernel_as_it_does_in_batches(gumbel):
    game = pz.make("hex", size=4, swap=True)
    network = TableEvaluator(wiring_of(game), new_weights(game, blocks=1, width=32, seed=0))
    inline, batched = (
        search(game.initial().play("a2"), 400, evaluator, cache_mb=1, gumbel=gumbel)
        for evaluator in (network, FunctionEvaluator(network))
    )
    assert report_of(inline) == report_of(batched)
    assert 0 < inline.evaluations == batched.evaluations
