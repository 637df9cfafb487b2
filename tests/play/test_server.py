import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

import pencilzero as pz
from pencilzero.agents.base import Analysis
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.agents.searching import RolloutAgent
from pencilzero.agents.uniform import RandomAgent
from pencilzero.envs.registry import built_in, rules_of
from pencilzero.play import judging
from pencilzero.play.web import gallery
from pencilzero.play.web.app import MOST_BYTES, create_app

SMALL = {"game": "connect4", "options": {"rows": "4", "cols": "4"}}
NIM = {"game": "nim", "options": {"heaps": "4,2"}, "agent": "minimax", "strength": 5}


def visit(folder, **options):
    return TestClient(create_app(folder, 2, **options), base_url="http://localhost:8000")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with visit(tmp_path_factory.mktemp("runs")) as client:
        yield client


def answer(client, route, question, **more):
    response = client.post(f"/api/{route}", json=question | more)
    assert response.status_code == 200, response.text
    return response.json()


def refusal(client, route, question, **more):
    response = client.post(f"/api/{route}", json=question | more)
    assert response.status_code == 400
    return response.json()["error"]


def test_the_gallery_has_every_game_with_its_rules(client):
    games = client.get("/api/games").json()
    assert [game["name"] for game in games if not game["is_library"]] == pz.games()
    assert all(game["goal"] and game["rules"] for game in games if game["name"] in built_in())


@pytest.mark.parametrize("name", built_in())
def test_a_preview_plays_the_hooks_without_compiling_them(name, monkeypatch, caplog):
    monkeypatch.delattr("pencilzero.envs.core.game.link")
    assert gallery.preview.__wrapped__(rules_of(name)).startswith("<svg")
    assert caplog.messages == []


def test_a_preview_is_a_game_under_way():
    rules = rules_of("connect4")()
    stones = gallery.opening(rules)[-42:].tolist()
    assert stones.count(2) >= 2
    assert stones.count(1) - stones.count(2) in (0, 1)


@pytest.mark.parametrize("name", built_in())
def test_the_form_can_send_back_every_default(client, name):
    options = {o["name"]: o["default"] for o in gallery.describe(name)["options"] if o["default"]}
    assert answer(client, "agents", {"game": name, "options": options})["agents"]


def test_a_position_follows_from_its_moves(client):
    view = answer(client, "position", SMALL, moves=["1", "1"], typed="11")
    assert (view["moves"], view["movers"]) == (["1"] * 4, [0, 1, 0, 1])
    assert view["clicks"] == [[move, [move]] for move in "234"]
    assert view["svg"].count('data-target="last move"') == 1
    assert answer(client, "position", SMALL, typed="1212121")["returns"] == [1, -1]


def test_an_earlier_position_comes_with_the_whole_game(client):
    view = answer(client, "position", SMALL, moves=["1212121"], shown=3)
    assert (view["moves"], view["shown"], view["to_move"]) == (list("1212121"), 3, 1)
    assert (view["returns"], view["is_finished"]) == (None, True)


def test_a_draft_keeps_its_marks_on_a_board_of_another_size(client):
    larger = {"game": "connect4", "options": {"rows": "5", "cols": "3"}}
    sketch = answer(
        client, "sketch", larger, draft="..../..../X.../OX.O", draft_options=SMALL["options"]
    )
    assert sketch["draft"].split() == ["...", "...", "...", "X..", "OX."]


def test_a_puzzle_is_made_again_from_its_seed(client):
    puzzle = {"game": "sudoku", "options": {"size": "4"}, "difficulty": 50}
    first, again, other = (answer(client, "position", puzzle, instance=n) for n in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"typed": "11111"}, "column is full"),
        ({"moves": ["x"]}, "not a move"),
        ({"moves": "11"}, "must be a list"),
        ({"game": "conect4"}, "did you mean"),
        ({"options": {"rows": "1000"}}, "from 3 to 16"),
        ({"options": {"rows": 4}}, "as text"),
        ({"options": {"rows": "9" * 5000}}, "too long"),
        ({"game": "nim", "options": {"heaps": "[&a [1], *a]"}}, "must be a list"),
        ({"game": "nim", "options": {"heaps": "[" * 1500 + "]" * 1500}}, "within lists"),
        ({"instance": -1}, "instance must be from 0"),
        ({"resigned": 2}, "needs a seat of this game"),
        ({"players": ["one"]}, "1 players for 2 seats"),
        ({"strength": 6}, "from 1 to 5"),
        ({"typed": "1212121"}, "the game is over"),
    ],
)
def test_a_bad_question_is_told_why(client, change, cause):
    assert cause in refusal(client, "move", SMALL | {"agent": "random", "strength": 1} | change)


@given(
    st.sampled_from(["position", "move", "review"]),
    st.sampled_from(["game", "options", "moves", "typed", "instance", "agent", "strength"]),
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    ),
)
def test_no_question_breaks_the_server(client, route, key, value):
    question = SMALL | {"agent": "random", "strength": 1, key: value}
    assert client.post(f"/api/{route}", json=question).status_code in (200, 400)


def test_only_a_small_json_object_is_read(client):
    def status(body, kind="application/json"):
        return client.post(
            "/api/position", content=body, headers={"content-type": kind}
        ).status_code

    assert status('{"game": "nim"}') == 200
    assert status('{"game": "nim"}', "text/plain") == 415
    assert status('{"game": "nim"}' + " " * MOST_BYTES) == 413
    assert {status(body) for body in ("", "[]", "[" * 99_999, '{"game": "\\ud800"}')} == {400}


def test_a_map_may_be_pasted_but_no_file_is_read(client, tmp_path):
    text = "north: south\n"
    (tmp_path / "map.txt").write_text(text)
    col = {"game": "col"}
    assert "pasted" in refusal(client, "position", col, options={"map": str(tmp_path / "map.txt")})
    assert "unknown col option" in refusal(client, "position", col, options={"game_file": "a.py"})
    view = answer(client, "position", col, options={"map": text})
    assert sorted(move for move, _ in view["clicks"]) == ["north", "south"]


def test_a_map_with_an_endless_name_is_refused(client):
    text = f"{'a' * 140_000}: south\n"
    assert len(refusal(client, "position", {"game": "col"}, options={"map": text})) < 300


@pytest.mark.parametrize(
    ("headers", "alone", "shared"),
    [
        ({"host": "127.0.0.1:8000"}, 200, 200),
        ({"host": "[::1]:8000"}, 200, 200),
        ({"origin": "http://localhost:8000", "sec-fetch-site": "same-origin"}, 200, 200),
        ({"host": "teacher.test:8000"}, 403, 200),
        ({"host": "localhost.other.test"}, 403, 200),
        ({"host": "["}, 403, 200),
        ({"origin": "http://other.test"}, 403, 403),
        ({"origin": "http://localhost:9000"}, 403, 403),
        ({"origin": "null"}, 403, 403),
        ({"sec-fetch-site": "same-site"}, 403, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403, 403),
    ],
)
def test_other_names_and_other_sites_are_refused(tmp_path, headers, alone, shared):
    for is_shared, expected in (False, alone), (True, shared):
        client = visit(tmp_path, shared=is_shared)
        assert client.post("/api/agents", json=SMALL, headers=headers).status_code == expected


def test_a_link_from_another_site_opens_the_page(client):
    page = client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["content-security-policy"]


def test_the_servers_source_is_not_served(client):
    assert client.get("/main.js").status_code == 200
    assert client.get("/app.py").status_code == 404


@pytest.mark.parametrize(
    "agent", ["gtp:engine", "py:mine.Mine", "minimax:1000", "untrained", "../run"]
)
def test_only_the_agents_on_offer_are_loaded(client, agent):
    assert "unknown agent" in refusal(client, "move", SMALL, agent=agent, strength=1)


@pytest.mark.slow
def test_trained_agents_come_from_the_folder_alone(tmp_path):
    folder, outside = tmp_path / "runs", tmp_path / "outside"
    pz.train(env=pz.make("connect4", rows=4, cols=4), run_dir=outside, budget={"steps": 2})
    shutil.copytree(outside, folder / "class" / "mine")
    (folder / "linked").symlink_to(outside)
    (folder / "broken.onnx").write_text("not a network")
    client = visit(folder)

    trained = [a["name"] for a in answer(client, "agents", SMALL)["agents"] if a["trained"]]
    assert trained == ["./class/mine", "zoo"]
    for strength in 1, 2:
        advice = answer(client, "analysis", SMALL, agent=trained[0], strength=strength)
        assert sum(move["share"] for move in advice["moves"]) == pytest.approx(1)
    for name in str(outside), "./linked", "./../outside":
        assert "unknown agent" in refusal(client, "move", SMALL, agent=name, strength=1)

    larger = answer(client, "agents", {"game": "connect4"})
    assert [agent["name"] for agent in larger["agents"][:3]] == ["best", *trained]
    assert "not on rows=6 cols=7" in larger["agents"][1]["about"]


def test_no_strength_thinks_for_longer_than_the_limit(client):
    efforts = {agent["name"]: agent["efforts"] for agent in answer(client, "agents", NIM)["agents"]}
    assert efforts["minimax"] == ["1", "2", "125ms", "500ms", "2000ms"]


def test_a_search_to_a_depth_also_stops_at_the_limit():
    state = pz.make("connect4").initial()
    # Without the limit this would have to solve the game, and would prove its result.
    assert not MinimaxAgent(state.game, 0, 42, seconds=0.02).analyze(state).is_proved


def test_a_count_of_simulations_also_stops_at_the_limit():
    state = pz.make("connect4").initial()
    assert sum(RolloutAgent(state.game, 0, 200_000, 0.02).analyze(state).visits.values()) < 150_000


@pytest.mark.parametrize("route", ["move", "analysis"])
def test_the_solver_gives_up_at_the_limit(tmp_path, route):
    client = TestClient(create_app(tmp_path, 0.05), base_url="http://localhost")
    question = {"game": "connect4", "agent": "perfect", "strength": 1}
    assert "too large to solve in 0.05 s" in refusal(client, route, question)


def test_a_long_search_does_not_hold_up_other_players(client, monkeypatch):
    started, finish = threading.Event(), threading.Event()

    def ponder(agent, state):
        started.set()
        assert finish.wait(300)
        return "1"

    monkeypatch.setattr(RandomAgent, "choose", ponder)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(answer, client, "move", SMALL, agent="random", strength=1)
        assert started.wait(300)
        try:
            assert answer(client, "move", NIM) == {"move": "1:2"}
            assert not slow.done()
        finally:
            finish.set()
        assert slow.result() == {"move": "1"}


@pytest.mark.parametrize("agent", ["minimax", "rollout", "perfect"])
def test_analysis_shows_a_proved_win(client, agent):
    advice = answer(client, "analysis", NIM, agent=agent)
    best = advice["moves"][0]
    assert best.items() >= {"move": "1:2", "share": 1, "chance": 1, "proved": 1}.items()
    assert ["1:2", *best["then"]] == advice["line"]
    assert (advice["chances"], advice["proved"], advice["line"][0]) == ([1, 0], [1, -1], "1:2")


@pytest.mark.parametrize("agent", ["minimax", "rollout", "perfect"])
def test_review_marks_only_the_move_that_threw_the_win_away(client, agent):
    game = ["1:1", "1:1", "2:1", "1:1", "1:1", "2:1"]
    verdicts = [answer(client, "review", NIM, agent=agent, moves=game[:n]) for n in range(1, 7)]
    assert [verdict["is_mistake"] for verdict in verdicts] == [True] + [False] * 5
    assert (verdicts[0]["better"], verdicts[0]["is_proved"]) == ("1:2", True)


@pytest.mark.parametrize("outlooks", [[], [1, 2], [{"is_proved": True, "chances": []}] * 2])
def test_a_loss_is_explained_only_from_outlooks(client, outlooks):
    question = NIM | {"moves": ["1:1"], "outlooks": outlooks, "mistaken": []}
    assert "outlooks must hold" in refusal(client, "losses", question)


@pytest.mark.parametrize(
    ("value", "game", "chance"),
    [(0, "nim", 0.5), (-0.5, "triskelion", 0), (0, "triskelion", 1 / 3)],
)
def test_chances_follow_the_number_of_seats(value, game, chance):
    assert judging.chance(value, pz.make(game)) == pytest.approx(chance)


def test_a_network_without_search_is_shown_by_its_priors():
    priors = {"a": 0.75, "b": 0.25}
    assert judging.preferences(Analysis(priors, {"a": 0, "b": 0}, {}, (0, 0), ["a"])) == priors


def test_the_command_serves_a_users_game_on_loopback(tmp_path):
    game_file = tmp_path / "mine.py"
    game_file.write_text(
        "from pencilzero.envs.heaps import nim\n"
        'class Mine(nim.Nim, name="mine"):\n'
        '    """Take the last bean."""\n'
    )
    command = [sys.executable, "-m", "pencilzero", "serve", "port=0", f"game_file={game_file}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                goals = {game["name"]: game["goal"] for game in client.get("api/games").json()}
                assert goals["mine"] == "Take the last bean."
                assert answer(client, "position", {"game": "mine"}, typed="1:3")["to_move"] == 1
                assert client.get("", headers={"host": "other.test"}).status_code == 403
        finally:
            server.terminate()


def test_the_command_refuses_bad_settings(refused, tmp_path):
    assert "no folder" in refused("serve", f"runs={tmp_path / 'missing'}")
    assert "seconds must be" in refused("serve", "seconds=0")
    assert "port must be" in refused("serve", "port=70000")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in refused("serve", f"port={taken.getsockname()[1]}")


def test_best_is_the_first_opponent_and_the_zoo_plays_other_sizes(client):
    small = {"game": "hex", "options": {"size": "3"}}
    best, shipped, *_ = answer(client, "agents", small)["agents"]
    assert (best["name"], shipped["name"]) == ("best", "zoo")
    assert shipped["about"].endswith(", and not on size=3.")
    assert answer(client, "move", small, agent="best", strength=1)["move"]
    assert answer(client, "analysis", small, agent="best", strength=5)["source"] == "the solver"
    swapped = answer(client, "agents", {"game": "hex", "options": {"swap": "true"}})
    assert swapped["has_network"]  # `best` plays the zoo's network with the swap rule
    assert swapped["elsewhere"] == [{"name": "zoo", "options": {}}]
