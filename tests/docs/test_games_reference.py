"""The reference of the games, as a page and as the command `games`."""

import os
import re
import runpy
from pathlib import Path

import pytest

from pencilzero.envs.notation.catalogue import options_of, paragraphs_of
from pencilzero.envs.registry import built_in, configure, rules_of

DOCS = Path(__file__).parents[2] / "docs"


def test_the_page_is_up_to_date():
    reference = runpy.run_path(str(DOCS / "make_games.py"))["reference"]
    assert (DOCS / "games.md").read_text("utf-8") == reference(), "run python docs/make_games.py"
    assert {file.stem for file in (DOCS / "games").glob("*.svg")} == built_in().keys()


@pytest.mark.parametrize("name", built_in())
def test_a_game_describes_itself(cli, name):
    rules = rules_of(name)
    assert len(paragraphs_of(rules)) >= 2
    assert rules.notation
    shown = " ".join(cli("games", f"env={name}").split())
    assert all(text in shown for text in [*paragraphs_of(rules), rules.notation])
    defaults = {option.name: option.default for option in options_of(rules)}
    assert all(f"env.{option}={default}" in shown for option, default in defaults.items())
    typed = {option: default for option, default in defaults.items() if default != "null"}
    assert configure(name, typed) == rules()


def test_the_listing_has_every_game_and_compiles_nothing(spawn, tmp_path):
    listing = spawn(
        "-m", "pencilzero", "games", env=os.environ | {"PENCILZERO_CACHE": str(tmp_path)}
    )
    assert re.findall(r"^  (\w+)", listing.stdout, re.M) == list(built_in())
    assert "size=11  swap=false" in listing.stdout
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["env=hexx"], "did you mean 'hex'"),
        (["env=hex", "env.sise=3"], "did you mean 'size'"),
        (["env.size=3"], "name the game"),
    ],
)
def test_games_refuses_mistakes(refused, arguments, message):
    assert message in refused("games", *arguments)


def test_the_readme_counts_the_games_as_the_listing_does(spawn):
    (counts,) = re.findall(r"\d+ games and \d+ puzzles", spawn("-m", "pencilzero", "games").stdout)
    assert counts in " ".join((DOCS.parent / "README.md").read_text("utf-8").split())


def test_every_link_between_pages_leads_to_a_heading():
    def anchors(page):
        text = page.read_text("utf-8")
        headings = (
            re.sub(r"[^\w -]", "", line).strip() for line in re.findall("(?m)^#+ (.*)", text)
        )
        return {
            "",
            *(heading.lower().replace(" ", "-") for heading in headings),
            *re.findall(r'id="(\w+)"', text),
        }

    for page in DOCS.parent / "README.md", *DOCS.glob("*.md"):
        prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
        for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert target.suffix != ".md" or anchor in anchors(target), (page.name, file, anchor)
