"""Dice, scores and games with no drawing, in reviews, the terminal, the server and PettingZoo."""

import io
import json
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from starlette.testclient import TestClient

import pencilzero as pz
from pencilzero.agents.expectation import expectation, rolls_of
from pencilzero.commands.starting import StartSettings
from pencilzero.play.annotating import annotated_page
from pencilzero.play.web.app import create_app

TAKE, TRY = "Take 2", "Try, for <3>"
SAMPLES = Path(__file__).parent / "samples/version3"


@pytest.fixture
def play(cli, monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", *arguments)

    return run


@pytest.fixture
def ask(tmp_path):
    with TestClient(create_app(tmp_path, 2), base_url="http://localhost") as client:
        yield lambda route, **question: client.post(f"/api/{route}", json=question).json()


def test_a_roll_is_worth_the_mean_of_its_outcomes(plain_games):
    game = pz.make("wager")
    agent, state = pz.agent("perfect", game), game.initial().play(TRY)
    rolls = [(move, odds, after.value[0]) for move, odds, after in rolls_of(agent, state)]
    assert rolls == [("hit", 0.25, 0.75), ("miss", 0.75, -1)]
    assert expectation(agent, state)[:2] == ((-0.5625, 0.5625), True)


def test_rolls_that_may_follow_each_other_for_long_are_sampled_and_not_called_exact():
    game = pz.make("pig", goal=10)
    agent = pz.agent("rollout:50ms", game)
    found = expectation(agent, game.initial())
    assert (found.is_proved, agent.seconds) == (False, 0.05)


def test_a_review_tells_luck_from_mistakes(cli, plain_games, tmp_path):
    """The first seat wins by a bad bet that comes off. The second plays well, and loses."""
    given = plain_games, "env=wager", f"moves={TRY} hit {TRY} miss", "agent=perfect"
    review = json.loads(cli("review", *given, "format=json"))
    assert [move["is_mistake"] for move in review["moves"]] == [True, False, False, False]
    assert [move["luck"][0] for move in review["moves"][1::2]] == pytest.approx([0.65625, 0.125])
    assert (review["luck"], review["scores"]) == (pytest.approx([0.78125, -0.78125]), [3, 0])
    said = cli("review", *given, f"out={tmp_path / 'game.html'}")
    for text in said, (tmp_path / "game.html").read_text("utf-8"):
        assert "Score: First 3, Second 0." in text
        assert "finds 1 mistake in 2 moves, among 2 rolls" in text
        assert "better was Take 2. The chance fell from 50% to 22%." in text
        assert "mistakes cost First 28 points of chance" in text
        assert "the dice gave First 78 points of chance" in text
        assert "Second made no clear mistake." in text
    assert "<3>" not in (tmp_path / "game.html").read_text("utf-8")


def test_a_review_of_graded_returns_speaks_of_them(cli, plain_games):
    given = "env=wager", "env.graded=true", f"moves={TAKE} {TRY} hit", "agent=perfect"
    said = cli("review", plain_games, *given)
    assert "Second wins, with returns of -0.25 and +0.25." in said
    assert "The return fell from +0.00 to -0.31." in said
    assert "chance" not in said


def test_under_payoff_margin_a_review_speaks_of_margin(cli):
    game = pz.make("dots_and_boxes", rows=2, cols=2, payoff="margin")
    state, moves, lost = game.initial(), [], []
    while not state.is_over:
        seat, move = state.to_move, state.legal_moves()[0]
        before, after = (4 * pz.solve(each)[seat] for each in (state, state.play(move)))
        lost += [(before, after)] * (after < before)
        state, moves = state.play(move), [*moves, move]
    options = "env=dots_and_boxes", "env.rows=2", "env.cols=2", "env.payoff=margin"
    given = "review", *options, f"moves={' '.join(moves)}", "agent=perfect"
    review, said = json.loads(cli(*given, "format=json")), cli(*given)
    found = [(m["margin_before"], m["margin_after"]) for m in review["moves"] if m["is_mistake"]]
    assert found == lost != []
    assert "The margin fell from {:+.1f} to {:+.1f}.".format(*lost[0]) in said
    assert (review["scores"], "chance" in said) == (list(state.scores), False)


def test_stored_games_and_reviews_with_dice_open():
    logged = json.loads((SAMPLES / "games.jsonl").read_text().splitlines()[0])
    record = StartSettings(record=str(SAMPLES / "games.jsonl"), number=1).start()
    assert (list(record.moves), list(record.state.scores)) == (logged["moves"], logged["scores"])
    assert StartSettings(record=str(SAMPLES / "game.json")).start() == record
    review = json.loads((SAMPLES / "review.json").read_text())
    assert (logged["format_version"], review["format_version"]) == (3, 2)
    assert "Its luck" in annotated_page(record, review)


def test_a_link_holds_rolls_as_moves():
    record = StartSettings(record="#pig?env.goal=20&moves=4+roll+1+6+hold").start()
    assert (record.rolls, record.status()) == (("4", "1", "6"), "The dice are next.")


def test_the_terminal_rolls_and_a_seed_repeats_the_dice(play):
    def rolled(seed):
        said = play("", "env=pig", "seat=none", "agent=random", f"seed={seed}")
        assert re.search("(Blue|Red) wins", said)
        return re.findall(r"Rolled: ([\d ]+)", said)

    assert rolled(1) == rolled(1) != rolled(2)


@pytest.mark.parametrize("seed", range(3))
def test_undo_keeps_the_roll_and_later_rolls_fall_as_they_did(play, seed):
    typed = "undo\nhistory\nroll\nhistory\nroll\nhistory\nundo\nroll\nhistory\n"
    said = play(typed, "env=pig", "seat=all", "moves=4 roll 5", f"seed={seed}")
    undone, again, further, repeated = re.findall(r"> history\n(.*)", said)
    assert (undone, again, repeated) == ("4", "4 roll 5", further)


def test_a_player_cannot_type_the_dice(play):
    said = play("roll 6\nhistory\n", "env=pig", "moves=4", "seed=0")
    assert "the dice are rolled before '6'" in said
    assert "> history\n4\n" in said


def test_the_terminal_shows_the_text_and_the_moves_of_a_game_with_no_drawing(
    play, plain_games, tmp_path
):
    sheet, saved = tmp_path / "game.svg", tmp_path / "game.json"
    typed = f"take 2\n{TRY}\nsave {sheet}\nsave {saved}\n"
    said = play(typed, plain_games, "env=wager", "seat=all")
    assert f"<b>points</b>\n  [2]\nMoves: {TAKE}; {TRY}\n" in said
    assert "  [2]" in [line.text for line in ElementTree.parse(sheet).findall(".//{*}text")]
    record = StartSettings(record=str(saved)).start()
    assert (record.moves[:2], record.state.is_over) == ((TAKE, TRY), True)


def test_the_server_rolls_by_the_odds_and_keeps_what_was_seen(ask, plain_games):
    at_the_roll = {"game": "wager", "moves": [TRY]}
    view = ask("position", **at_the_roll)
    assert (view["to_move"], view["odds"]) == (pz.CHANCE, [["hit", 0.25], ["miss", 0.75]])
    assert (view["svg"], view["text"]) == (None, "<b>points</b>\n  []")
    rolls = Counter(ask("roll", **at_the_roll)["moves"][0] for _ in range(200))
    assert 15 <= rolls["hit"] <= 90  # over five standard deviations either way
    assert {ask("roll", **at_the_roll, seen=["hit"])["moves"][0] for _ in range(20)} == {"hit"}
    assert "no dice" in ask("roll", game="wager")["error"]


def test_the_server_analyses_a_roll_and_reads_names_that_a_link_has_split(ask, plain_games):
    found = ask("analysis", game="wager", moves=TRY.split(), agent="perfect", strength=3)
    assert [(m["move"], m["share"], m["chance"]) for m in found["moves"]] == [
        ("hit", 0.25, 0.875),
        ("miss", 0.75, 0),
    ]


def test_a_shared_server_lets_nobody_choose_the_options_of_a_plain_game(ask, plain_games, tmp_path):
    usual, other = ({"game": "wager", "options": {"graded": text}} for text in ("false", "true"))
    with TestClient(create_app(tmp_path, 2, shared=True), base_url="http://localhost") as client:
        codes = [client.post("/api/position", json=each).status_code for each in (usual, other)]
    assert (codes, ask("position", **other)["scale"]["name"]) == ([200, 400], "return")


def test_pettingzoo_rolls_the_dice_from_its_seed_and_shows_them():
    env = pz.aec_env("pig", goal=20, render_mode="ansi")

    def episode(seed):
        env.reset(seed=seed)
        moves = list(env.infos["player_0"]["rolls"])
        while not env.position.is_over:
            env.step(env.game.action("roll"))
            moves += ["roll", *env.infos["player_1"]["rolls"]]
        assert env.game.initial().play_all(moves) == env.position
        assert env.render().endswith(f"Rolled: {moves[-1]}.")
        return moves

    assert episode(0) == episode(0) != episode(1)


def test_gymnasium_pays_for_a_game_that_the_first_roll_ends(plain_games):
    env, rewards = pz.gym_env("door"), {}
    for seed in range(12):
        _, info = env.reset(seed=seed)
        _, rewards[info["rolls"][0]], is_over, _, _ = env.step(env.game.action("right"))
        assert is_over
    assert rewards == {"heads": 1, "tails": -1}


def test_agents_that_play_alone_get_the_same_dice(plain_games):
    games = pz.tournament(["perfect", "random"], env="door", games=30, workers=1).games
    coins = [[g["moves"][0] for g in games if g["seats"] == [a]] for a in ("perfect", "random")]
    assert coins[0] == coins[1] and len(set(coins[0])) == 2
