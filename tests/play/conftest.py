"""The page in a real browser, used with the mouse and the keyboard as a person would."""

import os
import socket
import threading
from pathlib import Path
from urllib.parse import urlencode

import pytest
import uvicorn
from playwright.sync_api import expect

from pencilzero.envs.core.rules import REGISTERED
from pencilzero.envs.registry import load_game_file
from pencilzero.play.web.app import create_app
from pencilzero.play.web.questions import option_text

# A game may have to be compiled first.
PATIENCE_MS = int(os.environ.get("PENCILZERO_TEST_PATIENCE_MS", 300_000))
expect.set_options(timeout=PATIENCE_MS)

# For each target that can be clicked now, a point of the screen where a click would reach it.
FIND_TARGETS = """() => {
  const points = {};
  for (const shape of document.querySelectorAll("#board .open")) {
    const name = shape.dataset.target, box = shape.getBoundingClientRect();
    const steps = [0.5, 0.3, 0.7, 0.4, 0.6, 0.2, 0.8, 0.1, 0.9, 0.03, 0.97];
    points[name] ??= steps
      .flatMap((y) => steps.map((x) => [box.x + x * box.width, box.y + y * box.height]))
      .map((point) => point.map(Math.round))
      .find((point) => document.elementFromPoint(...point)?.dataset.target === name);
  }
  return points;
}"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def address(runs):
    app = create_app(runs, seconds=2)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


class Visitor:
    def __init__(self, page, address):
        self.page, self.address, self.errors = page, address, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))

    def open(self, game, seats=(), moves="", **options):
        fields = [(f"env.{name}", option_text(value)) for name, value in options.items()]
        fields += [*(("seat", seat) for seat in seats), ("moves", moves)]
        self.follow(f"{game}?{urlencode(fields)}")

    def wait(self):
        """Until the page has done all that it was asked, the agents' replies included."""
        self.page.wait_for_selector("#board[aria-busy=false]")

    def click(self, *targets):
        for target in targets:
            points = self.page.evaluate(FIND_TARGETS)
            assert not [name for name, point in points.items() if not point], "covered targets"
            self.page.mouse.click(*points[target])
        self.wait()

    def play(self, state, move):
        if targets := state.picture().clicks_for([move])[move]:
            self.click(*targets)
        else:
            self.press(move, within="#extra-moves")

    def press(self, button, within="main"):
        self.page.locator(within).get_by_role("button", name=button, exact=True).click()
        self.wait()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()

    def text(self, selector):
        return self.page.inner_text(selector)

    def hold(self, route):
        """Keep the requests of a route from the server, until `release`."""
        self.held = []
        self.page.route(f"**/api/{route}", lambda request: self.held.append(request))

    def release(self):
        """Let them through, once there is one, and all that follow."""
        while not self.held:
            self.page.wait_for_timeout(10)
        self.page.unroute_all()

    def cut_off(self, route, after=0):
        """Let so many requests through, and then behave as if the server were down."""
        answers = iter([True] * after)
        self.page.route(
            f"**/api/{route}", lambda it: it.continue_() if next(answers, False) else it.abort()
        )

    def follow(self, link):
        self.page.goto("about:blank")
        self.page.goto(f"{self.address}#{link.rpartition('#')[2]}")
        self.wait()

    def forgive_failed_requests(self):
        self.errors[:] = [error for error in self.errors if "Failed to load" not in error]

    def enter(self, selector, text):
        """Type into a field, and leave it. Firefox's driver needs real keys for that to count."""
        self.page.locator(selector).select_text()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Tab")
        self.wait()

    def await_text(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def point(self, target):
        """The middle of a target, whether or not it may be clicked now."""
        box = self.page.locator(f'#board [data-target="{target}"]').first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def marked(self, style):
        shapes = self.page.locator(f"#board .{style}").all()
        return {shape.get_attribute("data-target") for shape in shapes}

    @property
    def moves(self):
        return self.page.locator("#moves li").all_inner_texts()


@pytest.fixture
def visitor(browser, address):
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        visitor = Visitor(context.new_page(), address)
        yield visitor
    assert visitor.errors == []


@pytest.fixture
def plain_games():
    """Register the games of `plain_games.py` for one test, and give the setting that loads them."""
    file = Path(__file__).with_name("plain_games.py")
    names = load_game_file(file)
    yield f"game_file={file}"
    for name in names:
        REGISTERED.pop(name, None)
