"""The page has one state, which its link holds, even if the server is slow or fails."""

import re

import pytest
from playwright.sync_api import expect

TWO_PEOPLE = "person", "person"
AGAINST_RANDOM = "person", "1:random"
PHONE = {"width": 360, "height": 640}


def columns(visitor):
    return len(visitor.marked("open"))


@pytest.mark.parametrize("is_slow", [False, True], ids=["quick", "late"])
@pytest.mark.parametrize("place", ["#restart", "#board svg"])
@pytest.mark.slow
def test_a_typed_size_survives_the_click_that_follows_it(visitor, place, is_slow):
    visitor.open("connect4", TWO_PEOPLE, "4")
    visitor.page.locator("[name=cols]").select_text()
    visitor.page.keyboard.type("5")
    if is_slow:
        visitor.hold("position")
    visitor.page.click(place, delay=0 if is_slow else 300)
    if is_slow:
        visitor.release()
    visitor.wait()
    assert (columns(visitor), visitor.moves, visitor.text("#notice")) == (5, [], "")
    assert visitor.page.input_value("[name=cols]") == "5"


@pytest.mark.slow
def test_the_editors_draft_survives_an_option_a_reload_and_cancel(visitor):
    visitor.open("connect4", TWO_PEOPLE, rows=4, cols=4)
    visitor.press("Set up")
    visitor.hold("sketch")
    for place in "a1", "b1", "b1":
        visitor.page.mouse.click(*visitor.point(place))
    visitor.release()
    visitor.wait()
    visitor.enter("[name=cols]", "5")
    visitor.page.reload()
    visitor.wait()
    assert visitor.page.input_value("#diagram").split() == ["....."] * 3 + ["XO..."]
    visitor.press("Cancel")
    visitor.page.go_back()
    expect(visitor.page.locator("#diagram")).to_have_value(re.compile("XO"))


@pytest.mark.slow
def test_a_diagram_that_is_refused_is_kept_and_not_played(visitor):
    visitor.open("connect4", TWO_PEOPLE, rows=4, cols=4)
    visitor.press("Set up")
    visitor.enter("#diagram", "XO")
    visitor.press("Play from here")
    assert (visitor.text("#status"), visitor.page.input_value("#diagram")) == ("Setting up", "XO")
    assert visitor.text("#notice")
    visitor.forgive_failed_requests()


@pytest.mark.slow
def test_a_pasted_diagram_is_moved_in_by_the_count_of_its_stones(visitor):
    visitor.open("connect4", TWO_PEOPLE, rows=4, cols=4)
    visitor.press("Set up")
    visitor.enter("#diagram", "..../..../..../X...")
    visitor.press("Play from here")
    assert visitor.text("#status") == "White to move"


@pytest.mark.slow
def test_a_record_keeps_its_players_and_result_through_a_reload(visitor):
    visitor.open("nim")
    visitor.page.get_by_text("Open or save a game").click()
    visitor.page.fill("#record-text", "(;GM[11]SZ[3]PB[left]PW[right]RE[B+T];B[a1];W[b2])")
    visitor.page.click("#open-text")
    visitor.await_text("#status", "White has lost on time")
    visitor.page.reload()
    visitor.await_text("#about-agents", "left against right")
    visitor.page.get_by_text("Open or save a game").click()
    with visitor.page.expect_download() as download:
        visitor.press("Save")
    saved = download.value.path().read_text()
    assert all(part in saved for part in ("PB[left]", "PW[right]", "RE[B+T"))


def test_a_review_stays_when_its_better_move_is_played(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:4 2:2", heaps=[4, 2])
    visitor.press("Review")
    visitor.await_text("#verdict", "1 mistake")
    visitor.page.click("#mistakes button")
    visitor.wait()
    visitor.click("1:2")
    assert (visitor.moves, visitor.page.is_visible("#mistakes button")) == (["1:2"], True)
    visitor.page.click("#mistakes button")
    visitor.wait()
    assert (visitor.moves, visitor.marked("worse")) == (["1:4?", "2:2"], {"1:4"})
    visitor.press("New game")
    assert visitor.page.is_hidden("#verdicts")


@pytest.mark.slow
def test_a_review_stays_while_two_agents_play(visitor):
    visitor.open("nim", ["1:random"] * 2, "1:1", heaps=[1] * 6)
    visitor.page.click("#pause")
    visitor.page.click("#review")
    visitor.wait()
    assert len(visitor.moves) == 6
    visitor.await_text("#verdict", "No mistakes found")


@pytest.mark.parametrize(
    ("link", "moves", "status"),
    [
        ("connect4?moves=4453", list("4453"), "Your move, Black"),
        ("connect4?seat=person&seat=3:minimax&moves=4", ["4"], "Paused, with White to move"),
        ("connect4?seat=1:random&seat=1:random&moves=4+4+5&at=1", list("445"), "White to move"),
        (
            "connect4?env.rows=3&env.cols=4&position=..../..../X...&to_move=1",
            [],
            "Paused, with White to move",
        ),
    ],
)
def test_a_link_in_the_first_form_opens_at_its_position_and_stays(visitor, link, moves, status):
    visitor.follow(link)
    assert (visitor.moves, visitor.text("#status")) == (moves, status)


@pytest.mark.slow
def test_a_link_that_is_copied_while_an_agent_thinks_opens_paused(visitor):
    visitor.page.add_init_script("delete Navigator.prototype.clipboard")  # so the link is shown
    visitor.hold("move")
    visitor.page.goto(f"{visitor.address}#connect4?seat=1:random&seat=person")
    visitor.page.click("#share")
    link = visitor.text("#notice code")
    visitor.release()
    visitor.follow(link)
    assert (visitor.moves, visitor.text("#status")) == ([], "Paused, with Black to move")
    visitor.press("Resume")
    assert len(visitor.moves) == 1


@pytest.mark.slow
def test_keys_do_no_harm_before_the_game_has_loaded(visitor):
    visitor.hold("position")
    visitor.page.goto(f"{visitor.address}#connect4?moves=4+4")
    visitor.await_text("#notice", "Getting ready")
    visitor.page.keyboard.type(",.uhar")
    visitor.release()
    visitor.wait()
    assert (visitor.moves, columns(visitor)) == (["4", "4"], 7)


def test_a_link_with_a_bad_move_leaves_a_live_page(visitor):
    visitor.follow("connect4?moves=4+9")
    visitor.keys(*",.uhar")
    assert "move 2: '9' is not a move" in visitor.text("#notice")
    visitor.press("New game")
    assert columns(visitor) == 7
    visitor.forgive_failed_requests()


@pytest.mark.parametrize(("route", "after"), [("move", 0), ("position", 1)])
def test_after_a_failure_a_click_does_not_move_for_the_agent(visitor, route, after):
    visitor.open("connect4", AGAINST_RANDOM)
    visitor.cut_off(route, after)
    visitor.click("4")
    assert "does not answer" in visitor.text("#notice")
    visitor.page.unroute_all()
    visitor.page.mouse.click(*visitor.point("1"))
    visitor.wait()
    assert visitor.moves == ["4"]
    visitor.press("Resume")
    assert (len(visitor.moves), visitor.text("#notice")) == (2, "")
    visitor.forgive_failed_requests()


@pytest.mark.slow
def test_a_hint_never_thinks_for_ever(visitor):
    visitor.open("nim", TWO_PEOPLE, "1:1", heaps=[4, 2])
    visitor.cut_off("*")
    visitor.press("Undo")
    visitor.press("Hint")
    visitor.await_text("#notice", "does not answer")
    visitor.page.unroute_all()
    visitor.press("Hint")
    visitor.await_text("#notice", "Try 1:1")
    visitor.forgive_failed_requests()


def test_two_quick_undos_are_two(visitor):
    visitor.open("connect4", TWO_PEOPLE, "1 2 3")
    visitor.hold("position")
    visitor.page.dblclick("#undo")
    visitor.release()
    visitor.wait()
    assert visitor.moves == ["1"]


@pytest.mark.parametrize("route", ["move", "analysis"])
def test_a_late_answer_about_an_old_position_is_dropped(visitor, route):
    visitor.open("connect4", AGAINST_RANDOM, "1 2")
    visitor.hold(route)
    with visitor.page.expect_request(f"**/api/{route}"):
        visitor.page.mouse.click(*visitor.point("3")) if route == "move" else visitor.press("Hint")
    with visitor.page.expect_event("requestfailed"):
        visitor.press("New game")
        visitor.release()
    assert (visitor.moves, visitor.marked("better"), visitor.text("#notice")) == ([], set(), "")


@pytest.mark.parametrize("screen", [PHONE, {"width": 1200, "height": 800}], ids=["phone", "desk"])
@pytest.mark.slow
def test_no_button_moves_between_presses(visitor, screen):
    def places():
        script = "all => all.map(it => [it.id, it.getBoundingClientRect().toJSON()])"
        return visitor.page.locator(".tools button").evaluate_all(script)

    visitor.page.set_viewport_size(screen)
    visitor.open("nim", TWO_PEOPLE, heaps=[4, 2])
    at_first = places()
    visitor.press("Hint")
    visitor.await_text("#notice", "Try")
    assert places() == at_first
    visitor.click("1:4")
    visitor.click("2:2")
    for button in "Back", "Forward", "Analysis", "Undo", "Undo":
        visitor.press(button)
        assert places() == at_first


@pytest.mark.slow
@pytest.mark.parametrize("name", ["col", "pen_soccer", "pen_halma"])
def test_a_phone_shows_a_refusal(visitor, name):
    visitor.page.set_viewport_size(PHONE)
    visitor.open(name, TWO_PEOPLE)
    visitor.page.click("#board", position={"x": 2, "y": 2})
    visitor.await_text("#notice", "That is not a move")
    expect(visitor.page.locator("#notice")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_phone_shows_the_button_that_stops_a_chain_of_jumps(visitor):
    visitor.page.set_viewport_size(PHONE)
    visitor.open("pen_halma", TWO_PEOPLE, "c1")
    expect(visitor.page.get_by_role("button", name="stop")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_phone_shows_a_review_and_then_its_mistake(visitor):
    visitor.page.set_viewport_size(PHONE)
    visitor.open("nim", TWO_PEOPLE, "1:4 2:2", heaps=[4, 2])
    visitor.press("Review")
    visitor.await_text("#verdict", "1 mistake")
    expect(visitor.page.locator("#verdicts")).to_be_in_viewport(ratio=1)
    visitor.page.click("#mistakes button")
    expect(visitor.page.locator("#board .better").first).to_be_in_viewport(ratio=0.99)


@pytest.mark.slow
def test_a_built_in_puzzle_can_be_chosen_after_a_number(visitor):
    two = "1...............\n12..............\n"
    visitor.open("sudoku", puzzle=two, number=2, any_order=True)
    assert visitor.text("#notice") == ""
    visitor.page.select_option("[name=puzzle]", "deck")
    visitor.wait()
    assert (visitor.text("#notice"), visitor.page.input_value("[name=number]")) == ("", "1")
    assert "env.puzzle=deck&env.any_order=true" in visitor.page.url
