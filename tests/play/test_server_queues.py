"""No request holds up another. One is kept at its work by an event, so nothing here is timed."""

import asyncio
import functools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import anyio
import pytest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.testclient import TestClient

from pencilzero.envs import registry
from pencilzero.envs.core import game
from pencilzero.play.web import app, board, guard, questions

PATIENCE = 120
NIM = {"game": "nim", "options": {"heaps": "4,2"}}


@pytest.fixture
def client(tmp_path):
    questions._built.cache_clear()
    with TestClient(app.create_app(tmp_path, 2), base_url="http://localhost") as client:
        yield client


@contextmanager
def stuck_in(owner, name, client, question, monkeypatch):
    """Send a request that stays in its first call of a function for as long as the block runs."""
    entered, finish, original = threading.Event(), threading.Event(), getattr(owner, name)

    def stay(*args, **keywords):
        if not entered.is_set():
            entered.set()
            assert finish.wait(PATIENCE)
        return original(*args, **keywords)

    monkeypatch.setattr(owner, name, stay)
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(client.post, "/api/position", json=question)
        assert entered.wait(PATIENCE)
        try:
            yield
            assert not stuck.done()
        finally:
            finish.set()
        assert stuck.result().status_code == 200


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (json, "loads"),
        (registry, "build"),
        (game, "link"),
        (board, "to_svg"),
        (JSONResponse, "render"),
    ],
)
def test_a_request_is_answered_while_another_is_at_any_stage(client, monkeypatch, owner, name):
    with stuck_in(owner, name, client, NIM, monkeypatch):
        assert client.post("/api/position", json={"game": "nim"}).status_code == 200


@pytest.mark.parametrize("name", registry.built_in())
def test_no_game_is_made_under_the_lock_of_the_standard_cached_property(name):
    members = [member for kind in registry.rules_of(name).mro() for member in vars(kind).values()]
    assert not [member for member in members if isinstance(member, functools.cached_property)]


def test_long_texts_wait_apart_from_boards(tmp_path, monkeypatch):
    monkeypatch.setattr(app, "usable_cores", lambda: 1)
    monkeypatch.setattr(app, "BOARDS_AT_ONCE", 1)
    long = NIM | {"typed": " " * app.SHORT_BYTES}
    with (
        TestClient(app.create_app(tmp_path, 2), base_url="http://localhost") as client,
        stuck_in(board, "show", client, long, monkeypatch),
    ):
        assert client.post("/api/position", json=NIM).status_code == 200


class Caller:
    def __init__(self, has_left=False):
        self.has_left = has_left

    async def is_disconnected(self):
        return self.has_left


def in_a_loop(main):
    """Another thread, since the browser tests' driver may have a loop running in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(anyio.run, main).result()


def test_a_full_lane_refuses_at_once_and_then_recovers(monkeypatch):
    monkeypatch.setattr(guard, "MOST_WAITING", 2)

    async def main():
        lane, finish = guard.Lane(1), threading.Event()
        works = [lane.run(Caller(), lambda: finish.wait(PATIENCE)) for _ in range(3)]
        taken = asyncio.gather(*works)
        await anyio.wait_all_tasks_blocked()
        try:
            with pytest.raises(HTTPException, match="503"):
                await lane.run(Caller(), lambda: True)
        finally:
            finish.set()
        return [*await taken, await lane.run(Caller(), lambda: True)]

    assert in_a_loop(main) == [True] * 4


def test_no_work_is_done_for_a_page_that_has_given_up():
    with pytest.raises(ClientDisconnect):
        in_a_loop(lambda: guard.Lane(1).run(Caller(has_left=True), pytest.fail))
