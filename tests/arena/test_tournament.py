import csv
import json
import re
from collections import Counter
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pencilzero as pz
from pencilzero.arena.likelihood import Likelihood
from pencilzero.arena.results import ResultFiles
from pencilzero.arena.summary import Summary
from pencilzero.base.errors import UserError

GAME = "env=connect4", "env.rows=4", "env.cols=5"
THREE = "agents=[minimax:2,minimax:1,random]"


class Leftmost:
    def choose(self, state):
        return state.legal_moves()[0]


class Illegal:
    def choose(self, state):
        return "z99"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.add(text.strip())


def meetings(games):
    return Counter(" ".join(sorted(set(game["seats"]))) for game in games)


def test_a_round_robin_writes_its_log_and_its_ratings(cli, tmp_path, logged):
    printed = cli("evaluate", *GAME, THREE, "games=20", "anchor=random", f"out={tmp_path}")
    assert list(meetings(logged(tmp_path)).values()) == [20, 20, 20]
    ratings = json.loads((tmp_path / "ratings.json").read_text())
    assert [rating["agent"] for rating in ratings] == ["minimax:2", "minimax:1", "random"]
    for rating in ratings:
        own = [g for g in logged(tmp_path) if rating["agent"] in g["seats"]]
        returns = [game["returns"][game["seats"].index(rating["agent"])] for game in own]
        assert (rating["games"], rating["score"]) == (40, (sum(returns) + 40) / 80)
        assert rating["low"] <= rating["elo"] <= rating["high"]
    assert ratings[-1]["elo"] == 0
    rows = list(csv.DictReader((tmp_path / "ratings.csv").read_text().splitlines()))
    assert [float(row["elo"]) for row in rows] == [round(r["elo"], 4) for r in ratings]
    assert "60 games, 60 of them distinct" in printed and "Moving first is worth" in printed


def test_a_seed_fixes_the_games_whatever_the_workers(small_game):
    def games(**settings):
        agents = ["rollout:20", "minimax:2", "random"]
        return pz.tournament(agents=agents, env=small_game, games=7, **settings).games

    assert len(games(workers=1)) == 21
    assert games(workers=1) == games(workers=3) != games(seed=1)


def test_a_gauntlet_pairs_the_first_agent_with_each_other(small_game):
    agents = ["minimax:1", "random", "random"]
    results = pz.tournament(agents, env=small_game, format="gauntlet", games=4)
    assert meetings(results.games) == {"minimax:1 random": 4, "minimax:1 random #2": 4}


def test_any_object_that_chooses_can_play_and_no_file_is_left(small_game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = pz.tournament([Leftmost(), pz.agent("minimax:3", small_game)], games=10)
    assert [rating["agent"] for rating in results.ratings] == ["MinimaxAgent", "Leftmost"]
    assert "Leftmost" in str(results) and not list(tmp_path.iterdir())


def test_a_forfeit_is_reported_with_its_reason(small_game):
    results = pz.tournament([Illegal(), "random"], env=small_game, games=4, opening_moves=0)
    assert "Illegal forfeited 4 games, most often for: 'z99' is not a move" in str(results)


def test_an_error_stops_the_tournament_and_costs_no_game(small_game, tmp_path, logged):
    class Flaky(Leftmost):
        def choose(self, state):
            if self.is_broken and len(logged(tmp_path)) == 3:
                raise KeyError("table")
            return super().choose(state)

    settings = {"agents": [Flaky(), "random"], "env": small_game, "games": 6, "out": tmp_path}
    Flaky.is_broken = True
    with pytest.raises(UserError, match=r"Flaky cannot play .*KeyError: 'table'"):
        pz.tournament(**settings)
    before, Flaky.is_broken = logged(tmp_path), False
    games = pz.tournament(**settings, unchanged=True).games
    assert len(before) == 3 and all(game in games for game in before)
    assert len(games) == 6 and not any("forfeit" in game for game in games)


def test_failures_stand_beside_the_rating_and_a_resignation_is_none(pairs):
    games = pairs("a", "b", ["ww", "wl", "ww"])
    for game, reason in zip(games, ["exited with status 3"] * 3 + [None, "the engine resigned"]):
        if reason:
            game["forfeit"] = {"seat": game["seats"].index("b"), "reason": f"UserError: {reason}"}
    summary, sound = Summary(games, anchor="b"), Summary(games[3:], anchor="b").ranking["a"]
    a, b = summary.ratings_json()
    assert (a["failures"], b["failures"]) == (0, 3)
    assert (a["elo_without_failures"], a["low_without_failures"]) == (sound.elo, sound.low)
    assert a["elo"] > sound.elo and a["score_without_failures"] == pytest.approx(2 / 3)
    pairing = dict(zip(*summary.pairing_rows()))
    assert (pairing["W-D-L"], pairing["Without failures"]) == ("5-0-1", "2-0-1")
    assert [row[-2] for row in summary.ranking_rows()] == ["Failures", "0", "3"]


@pytest.mark.parametrize("anchor", ["Illegal", "random"])
def test_an_agent_that_always_fails_has_no_rating_without_failures(small_game, anchor):
    agents = [Illegal(), "random", "minimax:1"]
    results = pz.tournament(agents, env=small_game, games=4, opening_moves=1, anchor=anchor)
    unrated = {r["agent"] for r in results.ratings if r["elo_without_failures"] is None}
    assert unrated == ({"Illegal"} if anchor == "random" else {"Illegal", "random", "minimax:1"})
    assert "unrated" in str(results) and "no games" in str(results)


def test_the_sequential_test_gives_up_on_repeats_and_on_failures(small_game, tmp_path):
    (path := tmp_path / "openings.txt").write_text("3 3\n3 2\n")
    for other, counted in (Leftmost(), 2), (Illegal(), 0):
        agents = {"a": Leftmost(), "b": other}
        results = pz.tournament(agents, env=small_game, openings=path, format="sprt")
        test = results.summary["sprt"]
        assert (test["stronger"], test["sets"]) == (None, counted) and len(results.games) <= 64
        assert "only repeated earlier ones" in str(results) and "too few" in str(results)


def test_any_agent_may_have_a_short_name(cli, tmp_path, monkeypatch, save_checkpoint, logged):
    monkeypatch.chdir(tmp_path)
    save_checkpoint(tmp_path / "seed=1", 1)
    agents = "agents=[seed=1@2,net=seed=1@4,two ply = minimax:2,dice='random']"
    cli("evaluate", agents, "games=2", "anchor=dice", "out=out")
    names = {name for game in logged(tmp_path / "out") for name in game["seats"]}
    assert names == {"seed=1@2", "net", "two ply", "dice"}


def test_a_short_name_cannot_pass_to_another_agent(
    cli, refused, tmp_path, monkeypatch, save_checkpoint
):
    monkeypatch.chdir(tmp_path)
    save_checkpoint(tmp_path / "run", 1)
    first, *others = "a=minimax:1,b=run@2", "a=minimax:2,b=run@2", "a=minimax:1,b=run@4"
    for _ in range(2):
        cli("evaluate", f"agents=[{first}]", "games=2", "out=out")
    for agents, was in zip(others, ["its a is minimax:1", "its b is a network at @2"]):
        assert was in refused("evaluate", f"agents=[{agents}]", "out=out")
    for agents in first, *others:
        assert "Going on" not in cli("evaluate", f"agents=[{agents}]", "games=2")


def test_a_timed_agent_has_its_time_in_the_log(small_game):
    results = pz.tournament(["minimax:1ms", "random"], env=small_game, games=2, opening_moves=0)
    for game in results.games:
        timed = [seconds is not None for seconds in game["seconds_per_move"]]
        assert timed == [name == "minimax:1ms" for name in game["seats"]]


def test_own_openings_are_taken_in_turn_and_repeats_are_pointed_out(small_game, tmp_path):
    (path := tmp_path / "openings.txt").write_text("3 3\n5\n")
    agents = {"a": Leftmost(), "b": Leftmost()}
    results = pz.tournament(agents, env=small_game, openings=path, games=20)
    starts = Counter(tuple(game["moves"][: game["opening_moves"]]) for game in results.games)
    assert starts == {("3", "3"): 10, ("5",): 10}
    assert "Only 4 of the 20 games differ" in str(results)
    assert "the openings decide the game" in str(results)


@pytest.mark.parametrize("results", [["dd"] * 20, ["dd"] * 15 + ["wl"] * 5])
def test_draws_are_not_blamed_on_the_openings(pairs, results):
    (note,) = Summary(pairs("a", "b", results)).notes
    assert note.startswith("Most games were drawn") and "openings decide" not in note


def test_a_large_field_is_refitted_only_a_few_times_for_each_agent(pairs, tmp_path, monkeypatch):
    names, fits, profile = [f"agent {n}" for n in range(24)], [], Likelihood._profile
    games = [g for pair in combinations(names, 2) for g in pairs(*pair, ["ww", "wl", "ll", "wd"])]
    monkeypatch.setattr(Likelihood, "_profile", lambda *given: fits.append(1) or profile(*given))
    assert len(ResultFiles(tmp_path).publish(Summary(games)).ratings) == 24
    assert len(fits) < 8 * len(names)


def test_a_log_of_too_many_agents_is_refused(refused, pairs, tmp_path):
    games = [game for number in range(64) for game in pairs("a", str(number), ["wl"])]
    (tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, games)))
    assert "65 are more than a tournament's limit of 64" in refused("evaluate", f"out={tmp_path}")


def test_pairs_and_seats_are_counted(pairs):
    summary = Summary(pairs("a", "b", ["ww"] * 4 + ["wd", "wl", "wl", "dd", "ll"])).as_json()
    (pairing,) = summary["pairings"]
    assert pairing["pairs"] == {"2-0": 4, "1.5-0.5": 1, "split": 3, "0.5-1.5": 0, "0-2": 1}
    assert (pairing["wins"], pairing["draws"], pairing["split"]) == ([11, 4], 3, 3)
    assert summary["scores_by_seat"]["a"] == pytest.approx([7.5 / 9, 5 / 9])
    assert (summary["wins_by_seat"], summary["notes"]) == ([10, 5], [])


@pytest.mark.parametrize("agents", [["minimax:1", "random"], ["minimax:1", "random", "random"]])
def test_three_seats_rotate_through_the_seatings(agents):
    results = pz.tournament(agents, env="triskelion", games=12)
    assert list(Counter(tuple(game["seats"]) for game in results.games).values()) == [2] * 6
    for rating in results.ratings:
        seats = [(name, r) for g in results.games for name, r in zip(g["seats"], g["returns"])]
        won = [result == 1 for name, result in seats if name == rating["agent"]]
        assert rating["score"] == pytest.approx(sum(won) / len(won))


def test_puzzles_give_every_agent_the_same_fresh_instances():
    game = pz.make("sudoku", size=4)
    results = pz.tournament(["perfect", "random"], env=game, games=12)
    instances = Counter(tuple(record["instance"]) for record in results.games)
    assert list(instances.values()) == [2] * 12
    for record in results.games:
        end = game.generate(*record["instance"]).play_all(record["moves"])
        assert list(end.returns) == record["returns"]
    best = results.ratings[0]
    assert (best["agent"], best["score"], best["elo"]) == ("perfect", 1, None)
    assert best["low"] == pytest.approx(0.7575, abs=1e-4)
    own = pz.tournament(["random"], env=game, games=2, difficulty=None)
    assert "on the game's own instance" in str(own)


@pytest.mark.parametrize(
    ("agents", "stronger", "words"),
    [
        (["minimax:2", "random"], True, "minimax:2 is stronger than random"),
        (["random", "minimax:2"], False, "random is not stronger than minimax:2"),
    ],
)
def test_the_sequential_test_stops_by_itself(small_game, agents, stronger, words):
    results = pz.tournament(agents, env=small_game, format="sprt", sprt={"elo1": 60})
    assert results.summary["sprt"]["stronger"] is stronger
    assert len(results.games) <= 96 and words in str(results)


def test_the_sequential_test_admits_that_it_ran_out_of_games(small_game):
    results = pz.tournament(["random", "random"], env=small_game, format="sprt", games=6)
    assert len(results.games) == 6 and "undecided" in str(results)


def test_names_stay_text(small_game, tmp_path):
    names = ['"><script>alert(1)</script>', "=1+1", '[bold]é,"x" :smile:']
    results = pz.tournament(dict.fromkeys(names, "random"), env=small_game, games=2, out=tmp_path)
    page = Page(tmp_path / "report.html")
    assert page.texts >= set(names) and {"svg", "table"} <= page.tags
    assert "script" not in page.tags and not page.attributes & {"src", "href"}
    rows = csv.DictReader((tmp_path / "ratings.csv").read_text("utf-8-sig").splitlines())
    assert {row["agent"] for row in rows} == {names[0], "'=1+1", names[2]}
    assert all(name in str(results) for name in names)


def test_the_pgn_and_the_chart_keep_awkward_names_apart(pairs, tmp_path):
    names = ["a'", 'a"', '"]\n[Result "0-1"]\x01', "b\\ [Black ", "1" + "é" * 40, "2" + "é" * 40]
    games = [game for name in names for game in pairs("<b>&", name, ["ww", "dl"])]
    games[0]["moves"] = ['} [White "x"]']
    played = ResultFiles(tmp_path).publish(Summary(games)).games
    text = (tmp_path / "games.pgn").read_text("utf-8")
    tag = r'\[{} "([^"\\\[\n]*)"\]\n'.format
    found = re.findall(tag("White") + tag("Black") + tag("Result"), text)
    assert len(found) == len(games) == text.count("[White") == text.count("}")
    results = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}
    assert [result for *_, result in found] == [results[game["returns"][0]] for game in played]
    written = {pair for game, tags in zip(played, found) for pair in zip(game["seats"], tags)}
    assert len(written) == len({name for _, name in written}) == 7
    assert written >= {("a'", "a'"), ("<b>&", "<b>&")}
    assert max(len(name.encode()) for _, name in written) <= 63
    assert "<b>&" in ElementTree.parse(tmp_path / "ratings.svg").getroot().itertext()


@pytest.mark.parametrize("seats", ["a", "abc"])
def test_only_two_seats_have_a_pgn(record, tmp_path, seats):
    ResultFiles(tmp_path).publish(Summary([record(seats, 0, 0)]))
    assert (tmp_path / "ratings.svg").exists() and not (tmp_path / "games.pgn").exists()


def test_the_same_command_finds_the_same_default_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("evaluate", *GAME, THREE, "games=2")
    assert "Going on from the 6 games" in cli("evaluate", *GAME, THREE, "games=4")
    cli("evaluate", *GAME, THREE, "games=2", "seed=1")
    assert len(list(Path("results").glob("connect4-*/report.html"))) == 2


def test_checkpoints_draw_a_learning_curve(cli, tmp_path, save_checkpoint, logged):
    for step in (1, 2, 3):
        save_checkpoint(tmp_path / "run", step)
    names = [f"{tmp_path / 'run'}@4 step {step}" for step in (1, 2, 3)]
    out, settings = tmp_path / "out", ("checkpoints=true", "format=gauntlet", "games=4")
    cli("evaluate", f"agents=[{tmp_path / 'run'}@4,random]", *settings, f"out={out}")
    assert meetings(logged(out)) == {f"{name} random": 4 for name in names}
    ratings = json.loads((out / "ratings.json").read_text())
    seconds = {rating["agent"]: rating.get("training_seconds") for rating in ratings}
    assert seconds == {**dict(zip(names, (60, 120, 180))), "random": None}
    assert "polyline" in Page(out / "report.html").tags
    assert ElementTree.parse(out / "learning-curve.svg").find(".//{*}polyline") is not None


def test_an_agent_that_does_not_fit_is_refused_by_name(refused, tmp_path, save_checkpoint):
    agents = f"agents=[{save_checkpoint(tmp_path / 'run', 1)},random]"
    assert "its game is connect4, not nim" in refused(
        "evaluate", agents, "env=nim", f"out={tmp_path}/o"
    )
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([], "to play, name agents"),
        (["games=10"], "name the agents"),
        (["agents=[random]"], "two agents or more"),
        (["agents=[randum,random]"], "did you mean 'random'"),
        ([f"agents=[{'random,' * 64}missing.onnx]"], "65 are more than a tournament's limit"),
        ([THREE, "games=0"], "games must be from 1"),
        ([THREE, "games=999999"], "lower games"),
        ([THREE, "anchor=minimax"], "unknown anchor"),
        ([THREE, "format=gauntlett"], "did you mean 'gauntlet'"),
        ([THREE, "format=sprt"], "exactly two agents"),
        ([THREE, "sprt.elo1=5"], "need format=sprt"),
        ([THREE, "format=sprt", "sprt.elo0=40"], "sprt.elo0 must be below"),
        ([THREE, "format=sprt", "sprt.alpha=0"], "sprt.alpha"),
        ([THREE, "checkpoints=true"], "needs a run folder"),
        ([THREE, "opening_moves=20"], "opening_moves must be from 0 to 19"),
        ([THREE, "openings=missing.txt"], "cannot read missing.txt"),
        ([THREE, "workers=0"], "workers must be"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(refused, tmp_path, arguments, problem):
    assert problem in refused("evaluate", *GAME, *arguments, f"out={tmp_path / 'out'}")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("agents", ["random", [Leftmost, "random"], [3, "random"]])
def test_what_is_no_list_of_agents_is_refused(small_game, agents):
    with pytest.raises(UserError, match="agent"):
        pz.tournament(agents, env=small_game)
