"""A review in words, and as a page to read or print."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape
from typing import Any

from pencilzero.envs.core.game import State
from pencilzero.envs.core.picture import Ink, Picture
from pencilzero.envs.notation import teaching
from pencilzero.play.judging import MISTAKE, explain_losses
from pencilzero.records.record import Record
from pencilzero.reports import charts
from pencilzero.reports.intervals import Estimate
from pencilzero.reports.page import section, table, whole_page
from pencilzero.reports.svg import to_svg
from pencilzero.reports.wording import count

FORMAT_VERSION = 1
Review = Mapping[str, Any]


def summary(review: Review) -> str:
    mistakes = sum(move["is_mistake"] for move in review["moves"])
    sources = dict.fromkeys(entry["source"] for entry in _outlooks(review))
    used = " and ".join(source for source in sources if source not in ("", review["judge"]))
    found = count(mistakes, "mistake") if mistakes else "no mistake"
    judge = f"{review['judge']}, with {used}," if used else review["judge"]
    return f"{judge} finds {found} in {count(len(review['moves']), 'move')}."


def in_words(move: Review) -> str:
    before, after = f"{move['chance_before']:.0%}", f"{move['chance_after']:.0%}"
    played = f"{move['number']}. {move['seat_name']} played {move['move']}"
    if move.get("loses_at_once"):
        played += ", which loses at once"
    elif before == after:
        played += ", which loses"
    fall = f" The chance fell from {before} to {after}." * (before != after)
    proof = " That is proved." * move["is_proved"]
    return f"{played}; better was {move['better']}.{fall}{proof}"


def losses(record: Record, review: Review) -> list[str]:
    """What there is to say of a loss beyond the mistakes."""
    mistaken = {move["seat"] for move in review["moves"] if move["is_mistake"]}
    return list(explain_losses(record, _outlooks(review), mistaken))


def annotated_page(record: Record, review: Review) -> str:
    players = f"{' against '.join(record.players)}. " if record.players else ""
    headline = " ".join([players + record.status(), summary(review), *losses(record, review)])
    title = record.game.rules.title + repr(record.game).removeprefix(record.game.name)
    return whole_page("review", title, headline, _sections(record, review))


def _sections(record: Record, review: Review) -> Iterator[str]:
    yield section(
        "Chances",
        "After each move, from 0% for a loss to 100% for a win. A draw is an equal share. "
        "A ring marks a mistake.",
        _chart(record, review),
    )
    figures = [
        _figure(_compared(record.states[move["number"] - 1], move), in_words(move))
        for move in review["moves"]
        if move["is_mistake"]
    ]
    last = _figure(teaching.illustrated(record.state), f"The last position. {record.status()}")
    yield section(
        "Mistakes",
        f"A mistake gives away {100 * MISTAKE:.0f} points of chance, is proved to be worse, "
        "or loses where another move holds out. "
        "The move that was played is in red, and the better one in green.",
        f'<div class="diagrams">{"".join(figures)}{last}</div>',
    )
    rows = [["Move", "By", "Better", "Proved after it", f"Chance of {_names(record)[0]}"]]
    for move, after in zip(review["moves"], record.states[1:]):
        better, mark = (move["better"], "?") if move["is_mistake"] else ("", "")
        played = f"{move['number']}. {move['move']}{mark}"
        chance = f"{move['after']['chances'][0]:.0%}"
        rows.append([played, move["seat_name"], better, _proof(after, move["after"]), chance])
    yield section("Moves", "What is not proved is the judge's estimate.", table(rows, names=4))


def _outlooks(review: Review) -> list[Review]:
    return [review["start"], *(move["after"] for move in review["moves"])]


def _names(record: Record) -> list[str]:
    names = teaching.seat_names(record.state)
    return [f"{name} ({who})" for name, who in zip(names, record.players)] or names


def _chart(record: Record, review: Review) -> str:
    """With two seats, one curve says it all."""
    entries = _outlooks(review)
    names = _names(record)[: 1 if record.game.seats == 2 else None]
    curves = {
        name: [(n, Estimate(*[entry["chances"][seat]] * 3)) for n, entry in enumerate(entries)]
        for seat, name in enumerate(names)
    }

    def ring(name: str, number: int, x: float, y: float) -> str:
        is_mistake = number > 0 and review["moves"][number - 1]["is_mistake"]
        return f'<circle class="dot hollow" cx="{x}" cy="{y}" r="5"/>' * is_mistake

    return charts.curve_chart(
        curves, "moves", "The chances after each move", [0, 1], "{:.0%}".format, ring
    )


def _proof(after: State, outlook: Review) -> str:
    chances = outlook["chances"]
    if not outlook["is_proved"]:
        return ""
    if len(chances) == 1:
        return "it can be solved" if chances[0] == 1 else "it cannot be solved"
    return f"{teaching.seat_names(after)[chances.index(1)]} wins" if 1 in chances else "a draw"


def _compared(state: State, move: Review) -> Picture:
    picture = state.picture()
    targets = {shape.target: shape for shape in reversed(picture.shapes)}
    inks: dict[str, Ink] = {move["move"]: "red", move["better"]: "green"}
    for name, clicks in picture.clicks_for(list(inks)).items():
        picture.add(*(replace(targets[at], ink=inks[name], fill=None, weight=3.5) for at in clicks))
    return picture


def _figure(picture: Picture, caption: str) -> str:
    """As an image, the board keeps clear of the styles that the page has for its charts."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(to_svg(picture).encode()).decode()}"
    image = f'<img src="{source}" alt="The board">'
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"
