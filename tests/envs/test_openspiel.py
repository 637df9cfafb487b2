"""OpenSpiel's games and bots, against OpenSpiel itself."""

import importlib
import importlib.util
import random
import re
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from starlette.testclient import TestClient

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.bridges.openspiel import LONGEST
from pencilzero.envs.bridges.openspiel_states import as_pyspiel, from_pyspiel
from pencilzero.play.web.app import create_app

PAGE = (Path(__file__).parents[2] / "docs/openspiel.md").read_text("utf-8")
PIG = "pig(winscore=10,players=3)"
CAUSES = {
    "kuhn_poker": "hidden information",
    "dark_hex": "hidden information",
    "goofspiel": "move at the same time",
    "mfg_garnet": "mean-field",
    "chinese_checkers(players=6)": "has 6 seats",
    "python_ant_foraging": "gain is not the others' loss",
    "stones_and_gems": "rolls its own dice",
    "morpion_solitaire": "no observation tensor",
    "efg_game": "read from a file",
}
MISTAKES = {
    "otello": "othello",
    "": "OpenSpiel game",
    "hex(": "Missing closing bracket",
    "hex(board_sise=5)": "board_size",
    "hex(board_size=five)": "board_size must be a whole number",
    "havannah(board_size=-1)": "board_size must be at least 1",
    "connect_four(rows=0)": "rows must be at least 1",
    "misere": "wraps a game",
    "misere(game=kuhn_poker())": "hidden information",
}


def spiel(name):
    return pz.make("openspiel", game=name)


def play_alike(name, seed=0):
    """Play a random game here and in OpenSpiel, and compare all that a user sees."""
    game, rng = spiel(name), random.Random(seed)
    ours, theirs = game.initial(), pyspiel.load_game(name).new_initial_state()
    while not theirs.is_terminal() and len(theirs.history()) < LONGEST:
        actions = sorted(theirs.legal_actions())
        names = [" ".join(theirs.action_to_string(action).split()) for action in actions]
        moves = ours.legal_moves()
        assert ours.to_move == theirs.current_player()
        assert len(moves) == len(set(moves)) == len(names)
        assert moves == names or len(set(names)) < len(names)
        if theirs.is_chance_node():
            odds = [odds for _, odds in sorted(theirs.chance_outcomes())]
            assert list(ours.chances().values()) == pytest.approx(odds)
        elif len(theirs.history()) < 20:
            seen = game.rules.position_of(ours.array).observation()
            assert seen.ravel().tolist() == theirs.observation_tensor()
            assert np.isfinite(ours.observation()).all()
        index = rng.randrange(len(actions))
        ours, theirs = ours.play(moves[index]), theirs.child(actions[index])
    assert ours.is_over
    assert list(ours.scores or ours.returns) == pytest.approx(theirs.returns())
    assert game.seats == 1 or (np.sign(ours.returns) == np.sign(theirs.returns())).all()
    assert as_pyspiel(from_pyspiel(game, theirs)).history() == theirs.history()


@pytest.mark.parametrize(
    "name", ["tic_tac_toe", "misere(game=nim())", "breakthrough(rows=5,columns=3)", PIG]
)
def test_a_game_plays_as_in_openspiel(name):
    for seed in range(5):
        play_alike(name, seed)


@pytest.mark.slow
def test_every_game_plays_or_is_refused_with_the_cause():
    importlib.import_module("open_spiel.python.games")
    causes, played = "|".join([*CAUSES.values(), "wraps a game", "more outcomes"]), set()
    for name in pyspiel.registered_names():
        try:
            spiel(name)
        except UserError as error:
            assert re.search(causes, str(error)), name
        else:
            play_alike(name)
            played.add(name)
    assert len(played) >= 40
    assert {"2048", "backgammon", "chess", "go", "python_tic_tac_toe"} <= played


@pytest.mark.parametrize("name", CAUSES | MISTAKES)
def test_a_refusal_names_its_cause(name):
    with pytest.raises(UserError, match=(CAUSES | MISTAKES)[name]):
        spiel(name)
    assert name in MISTAKES or f"`{name}`" in PAGE


@pytest.mark.parametrize(
    "name",
    [
        "efg_game(filename={})",
        "nfg_game(filename={})",
        "misere(game=efg_game(filename={}))",
        "zerosum(game=bargaining(instances_file={}))",
        "hex(name=efg_game,filename={})",
        "stones_and_gems(grid={})",
    ],
)
def test_a_string_that_names_a_file_never_reaches_the_loader(name, tmp_path, monkeypatch):
    monkeypatch.setattr(pyspiel, "load_game", lambda text: pytest.fail(f"{text} was loaded"))
    with pytest.raises(UserError):
        spiel(name.format(tmp_path / "game.efg"))


def test_without_openspiel_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"pip install 'pencilzero\[openspiel\]'"):
        spiel("hex(board_size=2)")


def test_a_board_gets_a_network_for_grids_and_a_long_row_does_not():
    assert spiel("gomoku(size=5,connect=3)").encoding.places == (5, 5)
    assert spiel("pig(winscore=20)").encoding.topology == "flat"


def test_symmetries_are_found_where_they_hold():
    counts = {"tic_tac_toe": 8, "breakthrough(rows=5,columns=3)": 2, "clobber(rows=3,columns=4)": 2}
    assert {name: len(spiel(name).symmetries.actions) for name in counts} == counts


def test_its_bot_takes_a_win_and_follows_its_seed():
    game = spiel("tic_tac_toe")
    state = game.initial().play_all(["x(0,0)", "o(1,0)", "x(0,1)", "o(1,1)"])
    for description in "openspiel:200", "openspiel:20ms":
        assert pz.agent(description, game).choose(state) == "x(0,2)"
    bot, starts = pz.agent("openspiel:3", game), [game.initial()] * 8
    moves = bot.choose_many(starts, range(8))
    assert moves == bot.choose_many(starts, range(8))
    assert len(set(moves)) > 1


def test_bots_are_refused_in_other_games():
    with pytest.raises(UserError, match="only env=openspiel"):
        pz.agent("openspiel:10", pz.make("nim"))
    with pytest.raises(UserError, match="rewards along the way"):
        pz.agent("openspiel:10", spiel("cliff_walking(horizon=12)"))
    with pytest.raises(UserError, match="needs an agent for env=openspiel"):
        pz.openspiel_bot(pz.agent("random", pz.make("nim")))
    with pytest.raises(UserError, match="one of hex"):
        bot = pz.openspiel_bot(pz.agent("random", spiel("tic_tac_toe")))
        bot.step(pyspiel.load_game("hex").new_initial_state())


def test_our_agent_is_a_bot_in_a_game_with_dice():
    bots = [pz.openspiel_bot(pz.agent("random", spiel(PIG), seed)) for seed in range(3)]
    state = pyspiel.load_game("pig(players=3,winscore=10)").new_initial_state()
    assert max(pyspiel.evaluate_bots(state, bots, 0)) == 1


def test_the_example_of_the_page_runs():
    found = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], found)
    assert found["returns"] == [1, -1]


@pytest.mark.slow
def test_a_run_remembers_its_game_and_meets_openspiels_bot(cli, tmp_path):
    run, game = tmp_path / "run", "env.game=clobber(rows=3,columns=3)"
    cli("train", "env=openspiel", game, f"run_dir={run}", "budget.steps=3", "deterministic=true")
    results = pz.tournament([f"{run}@8", "openspiel:10"], games=4, workers=1)
    assert len(results.games) == 4
    assert all(re.fullmatch(r"([a-c]\d){2}", m) for each in results.games for m in each["moves"])

    with TestClient(create_app(tmp_path, 1), base_url="http://localhost") as client:
        cards = client.get("/api/games").json()
    assert [card["name"] for card in cards if card["is_trained"]] == ["openspiel"]


@pytest.mark.slow
def test_the_benchmark_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    arguments = "--names tic_tac_toe --minutes 0.05 --games 4 --opponents openspiel:5"
    importlib.import_module("open_spiel_games").main([str(tmp_path), *arguments.split()])
    row = re.search(r"`openspiel:5` \| (\d), (\d), (\d) \|", capsys.readouterr().out)
    assert sum(map(int, row.groups())) == 4
