"""A review in words, and as a page to read or print."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape
from typing import Any

from pencilzero.arena.records import grouped
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.core.picture import Ink, Picture
from pencilzero.envs.notation import teaching
from pencilzero.play.judging import explain_losses, mistake_size
from pencilzero.play.scales import Scale
from pencilzero.records.record import Record
from pencilzero.reports import charts
from pencilzero.reports.intervals import Estimate
from pencilzero.reports.page import section, table, whole_page
from pencilzero.reports.svg import state_svg
from pencilzero.reports.wording import count
from pencilzero.solvers.search import is_won_or_lost

FORMAT_VERSION = 2
"""Version 2 has the scores, rolls with their luck, and margins."""
Review = Mapping[str, Any]


def standing(record: Record) -> str:
    """Return whose turn it is, or else the result with its reason and the score."""
    return f"{record.status()} {teaching.score(record.state)}".strip()


def summary(review: Review) -> str:
    mistakes = sum(move["is_mistake"] for move in review["moves"])
    sources = dict.fromkeys(entry["source"] for entry in _outlooks(review))
    used = " and ".join(source for source in sources if source not in ("", review["judge"]))
    found = count(mistakes, "mistake") if mistakes else "no mistake"
    judge = f"{review['judge']}, with {used}," if used else review["judge"]
    rolls = sum(move["seat"] == CHANCE for move in review["moves"])
    among = f", among {count(rolls, 'roll')}" if rolls else ""
    return f"{judge} finds {found} in {count(len(review['moves']) - rolls, 'move')}{among}."


def in_words(move: Review, scale: Scale) -> str:
    before, after = scale.text(move["chance_before"]), scale.text(move["chance_after"])
    played = f"{move['number']}. {move['seat_name']} played {move['move']}"
    if move.get("loses_at_once"):
        played += ", which loses at once"
    elif before == after:
        played += ", which loses"
    fall = f" The {scale.name} fell from {before} to {after}." * (before != after)
    proof = " That is proved." * move["is_proved"]
    return f"{played}; better was {move['better']}.{fall}{proof}"


def losses(record: Record, review: Review) -> list[str]:
    """Return what the mistakes cost in all where that adds up, the luck, and why a seat lost."""
    costs = grouped(
        (move["seat"], move["chance_before"] - move["chance_after"])
        for move in review["moves"]
        if move["is_mistake"]
    )
    amount = Scale.of(record.game).amount
    sums = [
        f"In all, mistakes cost {record.seat_name(seat)} {amount(sum(own))}."
        for seat, own in sorted(costs.items())
        if not is_won_or_lost(record.game) and sum(own) > 0
    ]
    return [*sums, *explain_losses(record, _outlooks(review), costs)]


def annotated_page(record: Record, review: Review) -> str:
    players = f"{' against '.join(record.players)}. " if record.players else ""
    headline = " ".join([players + standing(record), summary(review), *losses(record, review)])
    title = record.game.rules.title + repr(record.game).removeprefix(record.game.name)
    return whole_page("review", title, headline, _sections(record, review))


def _sections(record: Record, review: Review) -> Iterator[str]:
    game, scale = record.game, Scale.of(record.game)
    meaning = "After each move, from 0% for a loss to 100% for a win. A draw is an equal share."
    if game.is_graded:
        meaning = f"The {scale.name} that the judge expects after each move."
    title = scale.name.capitalize()
    yield section(f"{title}s", f"{meaning} A ring marks a mistake.", _chart(record, review, scale))
    figures = [
        _figure(state, _compared(state, move), in_words(move, scale))
        for state, move in zip(record.states, review["moves"])
        if move["is_mistake"]
    ]
    picture = teaching.illustrated(record.state)
    last = _figure(record.state, picture, f"The last position. {record.status()}")
    yield section(
        "Mistakes",
        f"A mistake gives away {scale.amount(mistake_size(game))}, is proved to be worse, "
        "or loses where another move holds out."
        + " The move that was played is in red, and the better one in green."
        * bool(picture.shapes),
        f'<div class="diagrams">{"".join(figures)}{last}</div>',
    )
    rows = [["Move", "By", "Better", "Proved after it", f"{title} of {_names(record)[0]}"]]
    rows[0] += ["Its luck"] * game.has_chance
    for move, after in zip(review["moves"], record.states[1:]):
        better, mark = (move["better"], "?") if move["is_mistake"] else ("", "")
        played = f"{move['number']}. {move['move']}{mark}"
        value = scale.text(move["after"]["chances"][0])
        rows.append([played, move["seat_name"], better, _proof(after, move["after"]), value])
        rows[-1] += [_luck(move, scale)] * game.has_chance
    note = "What is not proved is the judge's estimate."
    note += " A roll's luck is how much better it is than the mean roll." * game.has_chance
    yield section("Moves", note, table(rows, names=4))


def _luck(move: Review, scale: Scale) -> str:
    if "luck" not in move:
        return ""
    luck = move["luck"][0] * (scale.high - scale.low)
    return f"{round(100 * luck):+d}%" if scale.name == "chance" else scale.figure(luck)


def _outlooks(review: Review) -> list[Review]:
    return [review["start"], *(move["after"] for move in review["moves"])]


def _names(record: Record) -> list[str]:
    names = teaching.seat_names(record.state)
    return [f"{name} ({who})" for name, who in zip(names, record.players)] or names


def _chart(record: Record, review: Review, scale: Scale) -> str:
    """With two seats, one curve says it all."""
    entries = _outlooks(review)
    names = _names(record)[: 1 if record.game.seats == 2 else None]
    curves = {
        name: [(n, Estimate(*[scale.value(e["chances"][seat])] * 3)) for n, e in enumerate(entries)]
        for seat, name in enumerate(names)
    }

    def ring(name: str, number: int, x: float, y: float) -> str:
        is_mistake = number > 0 and review["moves"][number - 1]["is_mistake"]
        return f'<circle class="dot hollow" cx="{x}" cy="{y}" r="5"/>' * is_mistake

    # A margin seldom comes near the widest, so its axis need only reach to zero.
    extent = [0.0] if scale.name == "margin" else [scale.low, scale.high]
    description = f"The {scale.name}s after each move"
    return charts.curve_chart(curves, "moves", description, extent, scale.figure, ring)


def _proof(after: State, outlook: Review) -> str:
    chances = outlook["chances"]
    if not outlook["is_proved"]:
        return ""
    if not is_won_or_lost(after.game):
        return "exactly"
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


def _figure(state: State, picture: Picture, caption: str) -> str:
    """As an image, the board keeps clear of the styles that the page has for its charts."""
    svg = state_svg(state, picture)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    image = f'<img src="{source}" alt="The board">'
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"
