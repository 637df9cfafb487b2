"""The page in real headless Chromium, used with the mouse and the keyboard as a person would."""

import os
import random
import re
import shutil
import socket
import threading
from urllib.parse import urlencode

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import pencilzero as pz
from pencilzero.envs.registry import built_in
from pencilzero.play.web.app import create_app
from pencilzero.play.web.gallery import option_text

PATIENCE_MS = 300_000  # a game may have to be compiled first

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
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the browser tests need `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    app = create_app(tmp_path_factory.mktemp("runs"), seconds=2)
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
        self.page.goto(f"{self.address}#{game}?{urlencode(fields)}")
        self.wait()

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


TWO_PEOPLE = "person", "person"
QUICK = "connect4", "nim", "sprouts", "sudoku"


@pytest.mark.parametrize(
    "name",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in built_in()],
)
def test_every_game_is_played_to_its_end_by_clicks(visitor, name):
    options = pz.make(name).rules.samples[0]
    state, rng, played = pz.make(name, **options).initial(), random.Random(0), []
    visitor.open(name, ["person"] * state.game.seats, **options)
    while not state.is_over:
        played.append(rng.choice(state.legal_moves()))
        visitor.play(state, played[-1])
        state = state.play(played[-1])
        assert visitor.moves == played
    has_won = max(state.returns) == 1
    assert re.search("wins|Solved" if has_won else "draw|Not solved", visitor.text("#status.over"))


def test_the_gallery_finds_and_opens_a_game(visitor):
    page = visitor.page
    page.goto(visitor.address)
    page.wait_for_selector(".card")
    assert page.locator(".card").count() == len(pz.games())
    page.get_by_label("Find a game").fill("connect 4")
    page.locator(".card img").evaluate("image => image.decode()")
    page.locator(".card").click()
    visitor.wait()
    assert "best" in [menu.input_value() for menu in page.locator("select").all()]
    page.go_back()
    page.wait_for_selector(".card")


def test_the_page_says_what_advises_and_what_an_agent_has_practised(visitor):
    visitor.open("connect4", ["person", "1:zoo"], cols=5)
    assert "not on rows=6 cols=5" in visitor.text("#about-agents")
    visitor.open("nim", heaps=[13, 12])
    assert "No trained agent fits" in visitor.text("#about-agents")
    visitor.page.locator("#hint").click()
    visitor.page.get_by_text("Try 1:1, says theory").wait_for()


def test_an_agent_replies_and_undo_takes_back_both_moves(visitor):
    visitor.open("connect4", ["person", "1:minimax"])
    visitor.click("4")
    visitor.click("3")
    assert visitor.moves[::2] == ["4", "3"]
    visitor.press("Undo")
    assert len(visitor.moves) == 2


def test_two_clicks_come_in_either_order_and_can_be_taken_back(visitor):
    visitor.open("pie")
    visitor.click("3")
    visitor.keys("Escape")
    visitor.click("12", "5")
    assert visitor.moves == ["5-12"]


def test_seats_can_be_handed_to_agents(visitor):
    visitor.open("nim", ["person", "5:minimax"], heaps=[1, 1, 2, 2])
    visitor.page.get_by_label("First", exact=True).select_option("random")
    visitor.wait()
    assert visitor.text("#status") == "Second wins"


def test_the_link_restores_the_size_the_players_and_the_position(visitor):
    visitor.open("connect4", TWO_PEOPLE)
    visitor.page.fill("[name=cols]", "5")
    visitor.keys("Tab")
    for column in "512":
        visitor.click(column)
    visitor.press("Back")
    before = visitor.text("main"), visitor.page.inner_html("#board defs + rect + g")
    visitor.page.reload()
    visitor.wait()
    assert (visitor.text("main"), visitor.page.inner_html("#board defs + rect + g")) == before
    assert (visitor.moves, visitor.marked("open")) == (list("512"), set("12345"))


def test_hint_and_analysis_find_the_winning_move(visitor):
    visitor.open("nim", TWO_PEOPLE, heaps=[4, 2])
    visitor.press("Hint")
    expect(visitor.page.locator("#notice")).to_contain_text(
        "Try 1:2, says theory", timeout=PATIENCE_MS
    )
    assert visitor.marked("better") == {"1:2"}
    visitor.press("Analysis")
    assert visitor.marked("hot") == {"1:2"}
    assert "Proved: First wins" in visitor.text("#findings")


def test_review_marks_a_mistake_and_shows_the_better_move(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:4 2:2", heaps=[4, 2])
    visitor.press("Review")
    expect(visitor.page.locator("#verdict")).to_contain_text("1 mistake", timeout=PATIENCE_MS)
    assert visitor.moves == ["1:4?", "2:2"]
    visitor.page.click("#mistakes button")
    visitor.wait()
    assert (visitor.marked("worse"), visitor.marked("better")) == ({"1:4"}, {"1:2"})


def test_a_game_is_played_by_keyboard(visitor):
    visitor.open("connect4", ["person", "1:random"])
    visitor.keys("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "Enter", "ArrowLeft", " ")
    assert visitor.moves[::2] == ["3", "2"]
    visitor.keys("u")
    assert visitor.moves[::2] == ["3"]


def test_a_typed_move_is_played_or_explained(visitor):
    visitor.open("connect4", TWO_PEOPLE, rows=3)
    for typed in "111", "1":
        visitor.page.fill("#typed", typed)
        visitor.keys("Enter")
    assert visitor.moves == ["1"] * 3
    assert "column is full" in visitor.text("#notice")
    assert "400" in visitor.errors.pop()


def test_markup_in_a_link_stays_text(visitor):
    visitor.open("nim", moves="<b>bold</b>")
    assert "'<b>bold</b>' is not a move" in visitor.text("#notice")
    assert "400" in visitor.errors.pop()
    visitor.press("New game")
    assert visitor.marked("open")


def test_a_fresh_puzzle_is_solved_with_hints(visitor):
    visitor.open("sudoku", size=4)
    visitor.page.evaluate("() => { Math.random = () => 0.5; }")
    visitor.press("Make one")
    seed = int(re.search(r"instance=(\d+)", visitor.page.url)[1])
    state = pz.make("sudoku", size=4).generate(seed, 0.5)
    while not state.is_over:
        visitor.press("Hint")
        expect(visitor.page.locator("#notice")).to_contain_text("Try", timeout=PATIENCE_MS)
        move = visitor.text("#notice").removeprefix("Try ").partition(", says")[0]
        visitor.play(state, move)
        state = state.play(move)
    assert visitor.text("#status") == "Solved!"


def test_a_map_can_be_pasted(visitor):
    visitor.open("col", TWO_PEOPLE)
    visitor.page.select_option("[name=map]", label="your own…")
    visitor.page.fill("textarea", "north: south east")
    visitor.press("Use it")
    visitor.click("north")
    assert visitor.marked("open") == {"south", "east"}


def test_it_fits_a_phone_and_needs_no_network(visitor):
    page, asked = visitor.page, []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(visitor.address)
    page.wait_for_selector(".card")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    visitor.open("connect4", TWO_PEOPLE)
    visitor.click("7")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert all(url.startswith(visitor.address) for url in asked)
