"""The analysis view shows a search as it runs, and keeps its findings when it is stopped."""

import re
import threading
import time

from playwright.sync_api import expect

TWO_PEOPLE = "person", "person"


def simulations(visitor):
    found = re.search(r"([\d,]+) simulations, [\d,]+ a second", visitor.text("#findings"))
    return int(found[1].replace(",", ""))


def await_more_than(visitor, count):
    while simulations(visitor) <= count:
        visitor.page.wait_for_timeout(50)


def await_the_end_of_every_search():
    while any(thread.name == "thinking" for thread in threading.enumerate()):
        time.sleep(0.01)


def test_the_search_goes_on_until_it_is_stopped_and_its_findings_stay(visitor):
    visitor.open("hex", TWO_PEOPLE, "a1", size=11)
    visitor.press("Analysis")
    await_more_than(visitor, simulations(visitor))
    assert "visits" in visitor.text("#findings tr")
    expect(visitor.page.locator("#findings .then").first).not_to_be_empty()
    visitor.press("Stop")
    findings, count = visitor.text("#findings"), simulations(visitor)
    await_the_end_of_every_search()
    assert visitor.text("#findings") == findings and visitor.marked("hot")
    visitor.press("Go on")
    await_more_than(visitor, count)
    visitor.click("f6")
    assert "f6" not in visitor.marked("hot")
    expect(visitor.page.locator("#search")).to_have_text("Stop")
    visitor.press("Analysis")
    await_the_end_of_every_search()


def test_a_proof_leaves_nothing_to_go_on_with(visitor):
    visitor.open("nim", TWO_PEOPLE, heaps=[4, 2])
    visitor.press("Analysis")
    expect(visitor.page.locator("#search")).to_be_disabled()
    assert "Proved" in visitor.text("#findings")
