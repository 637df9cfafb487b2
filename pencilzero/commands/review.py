"""`pencilzero review`: a game with its chances, its mistakes and its luck."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pencilzero.agents import loading
from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, json_with, write_outputs
from pencilzero.commands.starting import StartSettings
from pencilzero.commands.thinking import ThinkingSettings
from pencilzero.play.annotating import (
    FORMAT_VERSION,
    annotated_page,
    in_words,
    losses,
    standing,
    summary,
)
from pencilzero.play.judging import Judge
from pencilzero.play.luck import total_luck
from pencilzero.play.scales import Scale
from pencilzero.records.record import Record
from pencilzero.reports.board_text import plain_console
from pencilzero.reports.page import page_output
from pencilzero.reports.terminal import progress
from pencilzero.settings.schema import seed_setting, setting

_is_review = json_with("format_version", "game", "judge", "players", "returns", "start", "moves")


@dataclass(kw_only=True)
class Settings(ThinkingSettings, StartSettings):
    agent: str = setting("best@250ms", "the judge, with its effort for each position")
    out: str | None = setting(None, "a .html file to read or print, or a .json file")
    format: str = setting("table", "of what is printed", choices=("table", "json"))
    seed: int = seed_setting()


def run(settings: Settings) -> None:
    out = _output(Path(settings.out).expanduser()) if settings.out else None
    record = settings.start(loading.stored_game(settings.agent))
    if not record.moves:
        raise UserError("there is no move to review; name a record=, or give moves=")
    review = _review(record, settings)
    text = json.dumps(review, indent=2)
    if out:
        is_page = out.path.suffix.lower() == ".html"
        write_outputs({out: annotated_page(record, review) if is_page else f"{text}\n"})
    if settings.format == "json":
        print(text)
        return
    mistakes = [
        in_words(move, Scale.of(record.game)) for move in review["moves"] if move["is_mistake"]
    ]
    written = [f"Wrote {out.path}."] if out else []
    lines = standing(record), summary(review), *mistakes, *losses(record, review), *written
    plain_console().print(*lines, sep="\n")


def _output(path: Path) -> Output:
    if path.suffix.lower() == ".html":
        return page_output(path, "review")
    if path.suffix.lower() == ".json":
        return Output(path, "a review", _is_review)
    raise UserError(f"out must end in .html or .json, not {path.name!r}")


def _review(record: Record, settings: Settings) -> dict[str, Any]:
    cores, megabytes = settings.cores, settings.megabytes
    agent = loading.agent(
        settings.agent, record.game, settings.seed, cores=cores, megabytes=megabytes
    )
    judge, moves = Judge(agent, settings.agent), list[dict[str, Any]]()
    with contextlib.closing(agent), progress(len(record.moves), title="Reviewing") as advance:
        for number, (state, move) in enumerate(zip(record.states, record.moves), 1):
            verdict = judge.review(state, move)
            after = judge.outlook(record.states[number])
            moves.append({"number": number, "move": move, **verdict, "after": after})
            advance()
        start = judge.outlook(record.states[0])
    outlooks = [start, *(move["after"] for move in moves)]
    _add_values(Scale.of(record.game), outlooks, moves)
    if record.is_set_up:
        start |= {"position": record.states[0].diagram(), "to_move": record.states[0].to_move}
    return {
        "format_version": FORMAT_VERSION,
        "game": record.game.identity(),
        "judge": settings.agent,
        "players": record.players,
        "returns": record.state.returns if record.state.is_over else None,
        "scores": record.state.scores,
        "resigned": record.resigned,
        "luck": total_luck(record, outlooks) if record.game.has_chance else None,
        "start": start,
        "moves": moves,
    }


def _add_values(scale: Scale, outlooks: list[dict[str, Any]], moves: list[dict[str, Any]]) -> None:
    """Put the expected margins or returns beside the chances, where returns are graded."""
    for outlook in outlooks:
        outlook[f"{scale.name}s"] = list(map(scale.value, outlook["chances"]))
    for move in moves:
        for when in ("before", "after") if "better" in move else ():
            move[f"{scale.name}_{when}"] = scale.value(move[f"chance_{when}"])
