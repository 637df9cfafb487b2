"""Dice, and a game with no drawing, in the page."""

import pytest

TWO_PEOPLE = "person", "person"


def test_the_page_rolls_shows_the_roll_and_undo_does_not_roll_afresh(visitor):
    visitor.open("pig", TWO_PEOPLE, "4 roll 5")
    visitor.press("Undo")
    assert (visitor.moves, visitor.page.is_disabled("#undo")) == (["4"], True)
    visitor.click("roll")
    assert visitor.moves == ["4", "roll", "5"]
    assert visitor.text("#prompt").startswith("Rolled: 5.")
    visitor.click("hold")
    played = visitor.moves
    for _ in range(2):
        visitor.press("Undo")
        visitor.click("hold")
        assert visitor.moves == played
    assert f"moves={'+'.join(played)}" in visitor.page.url


def test_a_link_to_a_roll_waits_and_an_earlier_roll_can_be_changed_on_purpose(visitor):
    visitor.open("pig", TWO_PEOPLE, "4 roll")
    assert (visitor.text("#status"), visitor.moves) == ("The dice are next", ["4", "roll"])
    visitor.follow("pig?seat=person&seat=person&moves=4+roll+5&at=2")
    visitor.press("6 17%", within="#extra-moves")
    assert visitor.moves == ["4", "roll", "6"]


@pytest.mark.usefixtures("plain_games")
def test_a_game_with_no_drawing_shows_its_text_and_a_button_for_each_move(visitor):
    visitor.open("wager", TWO_PEOPLE)
    assert visitor.text("#board") == "<b>points</b>\n  []"
    assert visitor.page.locator("#extra-moves button").all_inner_texts() == [
        "Take 2",
        "Try, for <3>",
    ]
    visitor.press("Take 2", within="#extra-moves")
    visitor.press("Try, for <3>", within="#extra-moves")
    played = visitor.moves
    assert (played[:2], played[2] in ("hit", "miss")) == (["Take 2", "Try, for <3>"], True)
    visitor.follow(visitor.page.url)
    assert (visitor.moves, "Score: First 2" in visitor.text("#prompt")) == (played, True)
