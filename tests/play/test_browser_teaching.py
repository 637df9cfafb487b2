"""The page does not mislead, and teaches the game."""

import random
import re

import pytest
from playwright.sync_api import expect

import pencilzero as pz
from pencilzero.envs.notation import teaching
from pencilzero.records.record import Record
from pencilzero.solvers.solve import is_hopeless

TWO_PEOPLE = "person", "person"
MAP = "north: south east\nsouth: east\n"


@pytest.fixture(scope="module")
def own_run(runs, quick_training):
    return pz.train(pz.make("col", map=MAP), run_dir=runs / "mine", **quick_training)


@pytest.mark.parametrize("name", ["hex", "y"])
def test_colours_are_named_rightly_after_a_swap(visitor, name):
    visitor.open(name, TWO_PEOPLE, "a1 swap b1", size=2, swap=True)
    menus = visitor.page.locator("#seats select")
    assert visitor.text("#status") == "Black to move"
    assert visitor.page.locator("#seats .seat > :first-child").all_inner_texts() == [
        "White",
        "Black",
    ]
    assert [menu.get_attribute("aria-label") for menu in menus.all()] == ["White", "Black"]
    visitor.click("a2")
    assert visitor.text("#status") == "Black wins"
    assert visitor.page.locator("#status .ink.black").count() == 1


def test_a_run_says_how_far_it_is_and_judges_only_when_chosen(visitor, own_run):
    visitor.open("col")
    visitor.page.locator("#about-agents").get_by_role("link", name="mine").click()
    visitor.await_text(
        "#about-agents", re.compile(r"mine is your own network.* \d+ seconds?, over")
    )
    assert visitor.marked("open") == {"north", "south", "east"}
    visitor.press("Hint")
    visitor.await_text("#notice", "says the solver")
    visitor.page.get_by_label("Judge", exact=True).select_option("./mine")
    visitor.wait()
    visitor.page.reload()
    visitor.wait()
    visitor.press("Hint")
    visitor.await_text("#notice", "says mine")


def test_an_unfinished_game_is_reviewed_and_the_judge_named(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:1", heaps=[4, 2])
    visitor.press("Review")
    visitor.await_text("#verdict", re.compile("1 mistake found.*Judged by theory"))


def test_a_wrong_digit_is_not_given_hope(visitor):
    state, moves = pz.make("sudoku").initial(), []
    while not is_hopeless(state):
        moves.append(max(state.legal_moves(), key=lambda move: is_hopeless(state.play(move))))
        state = state.play(moves[-1])
    visitor.open("sudoku", moves=" ".join([*moves, state.legal_moves()[0]]))
    visitor.press("Hint")
    visitor.await_text("#notice", "cannot be solved from here")
    visitor.press("Review")
    visitor.await_text("#verdict", "1 mistake found")
    assert visitor.moves[len(moves) - 1].endswith("?")


def test_a_lost_game_is_called_lost(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:1 2:1", heaps=[3, 3])
    visitor.press("Hint")
    visitor.await_text("#notice", re.compile("Try [12]:1.*The game is lost"))
    visitor.press("Review")
    visitor.await_text(
        "#verdict", re.compile("No mistakes.*First, the game was lost from the start")
    )


def test_a_move_that_loses_at_once_is_marked_in_a_lost_game(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:2", heaps=[2, 2])
    visitor.press("Review")
    visitor.await_text("#mistakes", re.compile("played 1:2; better was [12]:1 loses at once"))


def test_a_misere_game_shows_its_own_goal(visitor):
    visitor.open("nim", misere=True)
    assert "cannot move wins" in visitor.text("#goal")


def test_with_the_server_down_nothing_is_dropped_and_a_review_says_so(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:1 2:1 1:1", heaps=[4, 2])
    visitor.cut_off("position")
    visitor.cut_off("review", after=1)
    visitor.press("Undo")
    visitor.press("Back")
    visitor.press("Review")
    visitor.await_text("#verdict", "stopped at move 2 of 3")
    visitor.page.unroute_all()
    visitor.click("2:1")
    assert len(visitor.moves) == 4
    visitor.forgive_failed_requests()


def test_a_slow_move_shows_waiting_and_takes_no_second_click(visitor):
    visitor.open("connect4", TWO_PEOPLE)
    held = []
    visitor.page.route("**/api/position", lambda request: held.append(request))
    visitor.page.mouse.click(*visitor.point("1"))
    visitor.await_text("#notice", "Waiting")
    visitor.page.mouse.click(*visitor.point("2"))
    held[0].continue_()
    visitor.wait()
    assert (visitor.moves, len(held)) == (["1"], 1)


def test_a_double_click_is_one_move(visitor):
    visitor.open("connect4", TWO_PEOPLE)
    visitor.page.mouse.dblclick(*visitor.point("4"), delay=120)  # The first is answered by then.
    visitor.wait()
    assert visitor.moves == ["4"]


@pytest.mark.parametrize("slip", ["key", "option"])
def test_back_brings_back_an_erased_game(visitor, slip):
    visitor.open("connect4", TWO_PEOPLE, "4 4 5 3")
    if slip == "option":
        visitor.enter("[name=cols]", "8")
    else:
        visitor.keys("n")
    assert visitor.moves == []
    visitor.page.evaluate("history.back()")
    expect(visitor.page.locator("#moves li")).to_have_count(4)


def test_a_refused_paste_is_explained_in_sight_and_kept(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 360, "height": 640})
    visitor.open("sudoku", size=4)
    page.select_option("[name=puzzle]", label="your own…")
    page.fill(".paste textarea", "11..\n....\n....\n....")
    visitor.press("Use it")
    assert "twice" in visitor.text("#notice")
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    visitor.press("New game")
    assert page.input_value(".paste textarea").startswith("11")
    page.fill(".paste textarea", "1\t2\t\t\n\t\t1\t\n\t1\t\t\n\t\t\t")
    visitor.press("Use it")
    assert (visitor.text("#notice"), "env.puzzle" in page.url) == ("", True)
    visitor.press("Make one")
    assert page.locator("[name=puzzle] option:checked").inner_text() == "a fresh one"
    visitor.forgive_failed_requests()


def test_a_click_on_a_dot_draws_nothing_and_a_drawn_line_says_why(visitor):
    visitor.open("dots_and_boxes", TWO_PEOPLE, "a1-b1", rows=2, cols=2)
    assert visitor.page.locator("#board .pip").count() == 11
    (x, _), (_, y) = visitor.point("b1-b2"), visitor.point("a2-b2")
    visitor.page.mouse.click(x + 2, y)
    visitor.await_text("#notice", "Choose the gap between two dots")
    visitor.page.mouse.click(*visitor.point("a1-b1"))
    visitor.await_text("#notice", "already drawn")
    assert (visitor.moves, visitor.text("#caption")) == (["a1-b1"], "Blue 0, Red 0")


def test_pen_halma_takes_a_click_on_ones_own_stone_and_explains_stop(visitor):
    visitor.open("pen_halma", TWO_PEOPLE)
    visitor.click("a1")
    assert visitor.marked("offered") == {"a3", "c1", "c3"}
    visitor.click("c1")
    assert "stop to end your turn" in visitor.text("#prompt")


def test_pen_soccer_marks_its_points_and_announces_a_bounce(visitor):
    visitor.open("pen_soccer", TWO_PEOPLE, "n e sw")
    assert visitor.marked("open") == {"e", "se", "s", "sw", "w", "nw"}
    expect(visitor.page.locator("#board .open").first).not_to_have_css("stroke", "none")
    assert "has bounced" in visitor.text("#prompt")


def test_yellow_in_sprouts_is_only_for_the_last_curve(visitor):
    visitor.open("sprouts", TWO_PEOPLE, "1a 2a")
    assert visitor.page.locator("#board polyline.last").count() == 2
    assert "pz-yellow" not in visitor.page.inner_html("#board")
    visitor.click(min(visitor.marked("open")))
    assert (bool(visitor.marked("open")), visitor.marked("last")) == (True, set())


@pytest.mark.parametrize("is_slow", [False, True], ids=["quick", "late"])
@pytest.mark.slow
def test_a_double_click_draws_a_loop_in_sprouts(visitor, is_slow):
    visitor.open("sprouts", TWO_PEOPLE)
    if is_slow:
        visitor.hold("position")
    visitor.page.mouse.dblclick(*visitor.point("1a"), delay=0 if is_slow else 120)
    if is_slow:
        visitor.release()
    visitor.wait()
    assert visitor.moves == ["1a", "1a"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["coin_strip", "welter", "digital_deletions"])
def test_a_finger_can_hit_a_coin_or_a_digit_on_a_phone(visitor, name):
    visitor.page.set_viewport_size({"width": 360, "height": 640})
    visitor.open(name, TWO_PEOPLE)
    assert min(it.bounding_box()["width"] for it in visitor.page.locator(".open").all()) >= 27


@pytest.mark.slow
def test_pen_halma_says_that_a_turn_was_skipped(visitor):
    start, rng = pz.make("pen_halma", rows=5, cols=4).initial(), random.Random(0)
    record = Record.of(start)
    while not teaching.remark(record.states):
        record = Record.of(start) if record.state.is_over else record
        record = record.play(rng.choice(record.state.legal_moves()))
    before, after = record.states[-2:]
    assert (before.to_move, "stop" in after.legal_moves()) == (after.to_move, False)
    visitor.open("pen_halma", TWO_PEOPLE, " ".join(record.moves), rows=5, cols=4)
    assert f"{record.seat_name(1 - after.to_move)} had no jump" in visitor.text("#prompt")


def test_zoo_is_explained_and_a_missing_agent_named(visitor):
    visitor.open("connect4", ["person", "1:zoo"])
    assert "zoo is the network that comes with pencilzero" in visitor.text("#about-agents")
    visitor.open("connect4", ["person", "3:./gone"])
    assert "no agent gone" in visitor.text("#missing")


def test_a_position_is_set_up_by_clicks_and_goes_into_the_link(visitor):
    visitor.open("connect4", TWO_PEOPLE, rows=4, cols=4)
    visitor.press("Set up")
    visitor.click("a2")
    assert "floats" in visitor.text("#notice")
    assert visitor.page.is_disabled("#use-position")
    visitor.click("a1", "a1")
    visitor.page.get_by_label("to move").select_option(label="White")
    visitor.press("Play from here")
    expect(visitor.page).to_have_url(re.compile(r"position=..../..../X.../O...&to_move=1"))
    visitor.page.reload()
    visitor.wait()
    assert visitor.text("#status") == "White to move"
    visitor.press("Set up")
    visitor.enter("#diagram", "....\n....\nOOO.\nXXXX")
    assert "Black wins" in visitor.text("#caption")


def test_a_record_is_opened_and_saved(visitor, tmp_path):
    page, text = visitor.page, "(;GM[11]SZ[3];B[a1])(;GM[11]SZ[3];B[b1];W[swap-pieces];B[c3])"
    (tmp_path / "games.sgf").write_text(text, "utf-16")
    visitor.open("nim")
    page.get_by_text("Open or save a game").click()
    page.set_input_files("#file", tmp_path / "games.sgf")
    visitor.await_text("#notice", "holds 2 games")
    visitor.enter("#number", "2")
    page.get_by_text("Open that game").click()
    visitor.await_text("#title", "Hex")
    visitor.wait()
    assert (visitor.moves, visitor.text("#status")) == (
        ["b1", "swap-pieces", "c3"],
        "White to move",
    )
    page.get_by_text("Open or save a game").click()
    with page.expect_download() as download:
        visitor.press("Save")
    assert ";B[b1];W[swap-pieces];B[c3]" in download.value.path().read_text().replace("\n", "")
    visitor.forgive_failed_requests()
