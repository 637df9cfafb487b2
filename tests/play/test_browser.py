"""Playing in the page."""

import random
import re

import pytest
from playwright.sync_api import expect

import pencilzero as pz
from pencilzero.envs.notation import teaching
from pencilzero.envs.registry import built_in
from pencilzero.play.web import gallery

TWO_PEOPLE = "person", "person"
TO_THE_BOARD = ["Tab"] * 6  # past two links and three buttons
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
        if state.to_move == pz.CHANCE:  # The page has rolled.
            played.append(visitor.moves[len(played)])
        else:
            played.append(rng.choice(state.legal_moves()))
            visitor.play(state, played[-1])
        state = state.play(played[-1])
        assert state.to_move == pz.CHANCE or visitor.moves == played
    has_won = max(state.returns) == 1
    assert re.search("wins|Solved" if has_won else "draw|Not solved", visitor.text("#status.over"))
    assert re.sub(r"^Rolled: .*?\. ", "", visitor.text("#prompt")) == teaching.ending(state).reason


def test_the_gallery_finds_and_opens_a_game(visitor):
    page = visitor.page
    page.goto(visitor.address)
    page.wait_for_selector(".card")
    assert page.locator(".card").count() == len(gallery.names())
    assert visitor.text("#counts") == f"{len(pz.games()) - 4} games and 4 puzzles."
    page.get_by_label("Find a game").fill("puzzle")
    assert page.locator(".card").count() == 4
    for words, title in ("four in a row", "Connect 4"), ("paper soccer", "Pen Soccer"):
        page.get_by_label("Find a game").fill(words)
        assert page.locator(".card h3").all_inner_texts() == [title]
    page.get_by_label("Find a game").fill("connect four")
    page.locator(".card img").evaluate("image => image.decode()")
    page.locator(".card").click()
    visitor.wait()
    assert "best" in [menu.input_value() for menu in page.locator("select").all()]
    page.evaluate("history.back()")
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
    assert visitor.moves == []  # The person may be on the way to the other seat.
    visitor.press("Resume")
    assert visitor.text("#status") == "Second wins"


def test_the_link_restores_the_size_the_players_and_the_position(visitor):
    visitor.open("connect4", TWO_PEOPLE)
    visitor.enter("[name=cols]", "5")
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
    expect(visitor.page.locator("#notice")).to_contain_text("Try 1:2, says theory")
    assert visitor.marked("better") == {"1:2"}
    visitor.press("Analysis")
    assert visitor.marked("hot") == {"1:2"}
    assert "Proved: First wins" in visitor.text("#findings")


def test_review_marks_a_mistake_and_shows_the_better_move(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:4 2:2", heaps=[4, 2])
    visitor.press("Review")
    expect(visitor.page.locator("#verdict")).to_contain_text("1 mistake")
    assert visitor.moves == ["1:4?", "2:2"]
    visitor.page.click("#mistakes button")
    visitor.wait()
    assert (visitor.marked("worse"), visitor.marked("better")) == ({"1:4"}, {"1:2"})


def test_a_game_is_played_by_keyboard(visitor):
    visitor.open("connect4", ["person", "1:random"])
    visitor.keys(*TO_THE_BOARD, "ArrowRight", "ArrowRight", "Enter", "ArrowLeft", " ")
    assert visitor.moves[::2] == ["3", "2"]
    visitor.keys("u")
    assert visitor.moves[::2] == ["3"]


def test_the_arrows_pass_over_no_column_however_full(visitor):
    visitor.open("connect4", TWO_PEOPLE, "2 2 2 2")
    visitor.keys(*TO_THE_BOARD, "ArrowRight", "Enter")
    assert visitor.moves[-1] == "2"


def test_a_typed_move_is_played_or_explained(visitor):
    visitor.open("connect4", TWO_PEOPLE, rows=3)
    for typed in "111", "1":
        visitor.page.fill("#typed", typed)
        visitor.keys("Enter")
    assert visitor.moves == ["1"] * 3
    assert "column is full" in visitor.text("#notice")
    visitor.forgive_failed_requests()


def test_markup_in_a_link_stays_text(visitor):
    visitor.open("nim", moves="<b>bold</b>")
    assert "'<b>bold</b>' is not a move" in visitor.text("#notice")
    visitor.forgive_failed_requests()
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
        expect(visitor.page.locator("#notice")).to_contain_text("Try")
        move = visitor.text("#notice").removeprefix("Try ").partition(", says")[0]
        visitor.play(state, move)
        state = state.play(move)
    assert visitor.text("#status") == "Solved!"


def test_a_map_can_be_pasted(visitor):
    visitor.open("col", TWO_PEOPLE)
    visitor.page.select_option("[name=map]", label="your own…")
    visitor.page.fill(".paste textarea", "north: south east")
    visitor.press("Use it")
    visitor.click("north")
    assert visitor.marked("open") == {"south", "east"}


def test_it_fits_a_phone_and_needs_no_network(visitor):
    page, asked = visitor.page, []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(visitor.address)
    page.wait_for_selector(".card")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    visitor.open("connect4", TWO_PEOPLE)
    visitor.click("7")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert all(url.startswith(visitor.address) for url in asked)
