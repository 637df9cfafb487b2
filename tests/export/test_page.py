"""The example page in a browser, served as plain files."""

import functools
import shutil
import threading
from contextlib import ExitStack
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.envs.notation import teaching

ROOT = Path(__file__).parents[2]
TABLES = ROOT / "tests/training/samples/version2/tables/run"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
IN_A_WORKER = """() => new Promise((resolve, reject) => {
    const code = `import * as pz from "${location.href}game.js";
      postMessage(await pz.chooseMove(await pz.newGame(), { milliseconds: 20 }));`;
    const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    const onmessage = ({ data }) => resolve(data);
    Object.assign(new Worker(url, { type: "module" }), { onmessage, onerror: reject });
})"""


@pytest.fixture
def open_page(browser, cli, tmp_path):
    """Export a game beside the page, and open it at a phone's width. It may log no error."""
    site, errors = shutil.copytree(ROOT / "examples/web", tmp_path / "site"), []
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site)
    with ExitStack() as stack:
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever).start()
        stack.callback(server.shutdown)
        page = stack.enter_context(browser.new_page(**PHONE))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda note: note.type == "error" and errors.append(note.text))

        def export_and_open(*settings):
            cli("export", *settings, f"out={site / 'game.js'}")
            page.goto(f"http://127.0.0.1:{server.server_port}/")
            played(page)
            return page

        yield export_and_open
    assert errors == []


def played(page):
    """Wait for the agent's answer, and return the moves so far."""
    page.wait_for_selector("#board[aria-busy=false]", state="attached")
    return page.inner_text("#played").split()[1:]


def test_a_game_is_played_to_its_end_by_keyboard(open_page):
    page, game = open_page(f"agent={TABLES}"), pz.agent(TABLES).game
    assert page.inner_text("#help") == game.rules.click_hint
    for key in "Tab", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert played(page)[0] == game.actions[1]
    for _ in range(game.longest):
        if page.inner_text("#status").startswith("Your move"):
            page.keyboard.press("Enter")
            played(page)
    end = game.initial().play_all(played(page))
    assert page.inner_text("#status") == {1: "You win!", -1: "You lose"}[end.returns[0]]
    assert page.inner_text("#help") == teaching.ending(end).reason
    assert page.evaluate(IN_A_WORKER) in game.actions


@pytest.mark.slow
def test_a_tap_anywhere_in_a_column_plays_it(open_page):
    page = open_page("agent=zoo", "env=connect4")
    for column, height in ("2", 0.05), ("6", 0.5), ("7", 0.95):
        box = page.locator(f"[data-target='{column}']").last.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + height * box["height"])
        assert played(page)[-2] == column
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


@pytest.mark.slow
def test_a_move_of_two_clicks_can_be_taken_back_halfway(open_page):
    page = open_page("agent=zoo", "env=coin_strip")
    move = pz.make("coin_strip").initial().legal_moves()[-1]
    coin, square = (page.locator(f"[data-target='{name}']") for name in move.split("-"))
    for chosen in 1, 0, 1:
        coin.tap()
        assert (page.locator(".chosen").count(), played(page)) == (chosen, [])
    square.tap()
    assert played(page)[0] == move


@pytest.mark.slow
def test_a_game_without_a_picture_shows_text_and_buttons(open_page):
    page, game = open_page("agent=zoo", "env=rim"), pz.make("rim")
    assert page.inner_text("#text") == f"regions of {game.rules.dots}: 1"
    assert page.locator("#moves button").all_inner_texts() == game.initial().legal_moves()
    page.locator("#moves button").first.tap()
    assert played(page)[0] == game.initial().legal_moves()[0]
    assert page.inner_text("#text") != f"regions of {game.rules.dots}: 1"


@pytest.mark.slow
def test_dice_are_rolled_and_shown_and_undo_does_not_roll_afresh(open_page):
    page = open_page("agent=zoo", "env=pig")
    before = played(page)
    assert page.inner_text("#help").startswith(f"Rolled: {before[-1]}.")
    lines = []
    for _ in range(3):
        page.locator("[data-target='roll']").last.tap()
        lines.append(played(page))
        page.locator("#undo").tap()
        assert played(page) == before
    assert len({line[len(before) + 1] for line in lines}) == 1
