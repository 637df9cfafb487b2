"""`pencilzero analyze`: what an agent thinks of a position."""

import contextlib
import json
from dataclasses import dataclass
from typing import Any

from rich.table import Table

from pencilzero.agents import loading
from pencilzero.agents.base import Analysis
from pencilzero.commands.starting import StartSettings
from pencilzero.records.formats import save
from pencilzero.records.record import Record
from pencilzero.reports.board_text import board_text, plain_console
from pencilzero.settings.schema import seed_setting, setting

FORMAT_VERSION = 1


@dataclass(kw_only=True)
class Settings(StartSettings):
    agent: str = setting(
        "best@1s",
        "a run, checkpoint or ONNX file, as in runs/hex7@600; or minimax:4, perfect",
    )
    top: int = setting(10, "how many moves to show", 1)
    format: str = setting("table", "of the answer", choices=("table", "json"))
    save: str | None = setting(None, "write the moves to this .svg, .sgf or .json file")
    seed: int = seed_setting()


def run(settings: Settings) -> None:
    record = settings.start(loading.stored_game(settings.agent))
    game = record.game
    if settings.save:
        save(record, settings.save)
    if record.state.is_over:
        analysis = Analysis({}, {}, {}, record.state.returns, [], is_proved=True)
    else:
        with contextlib.closing(loading.agent(settings.agent, game, settings.seed)) as agent:
            analysis = agent.analyze(record.state)
    report = _report(record, analysis, settings)
    if settings.format == "json":
        print(json.dumps(report, indent=2))
    else:
        _print(record, report)


def _report(record: Record, analysis: Analysis, settings: Settings) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "game": record.state.game.identity(),
        "agent": settings.agent,
        "source": analysis.source or settings.agent,
        "moves": record.moves,
        "to_move": None if record.state.is_over else record.state.to_move,
        "value": [float(value) for value in analysis.value],
        "proved": bool(analysis.is_proved),
        "line": analysis.line,
        "top": [
            {
                "move": move,
                "visits": int(analysis.visits[move]),
                "prior": float(analysis.priors[move]),
                "value": float(analysis.values[move]) if move in analysis.values else None,
                "proved": move in analysis.proved,
            }
            for move in list(analysis.visits)[: settings.top]
        ],
    }


def _print(record: Record, report: dict[str, Any]) -> None:
    console = plain_console()
    console.print(board_text(record.state), "", record.status(), sep="\n")
    if record.state.is_over:
        return
    table = Table("move", box=None, pad_edge=False)
    for heading in "visits", "prior", "value", "":
        table.add_column(heading, justify="right")
    for row in report["top"]:
        value = "-" if row["value"] is None else f"{row['value']:+.3f}"
        proof = "proved" * row["proved"]
        table.add_row(row["move"], f"{row['visits']:,}", f"{row['prior']:.1%}", value, proof)
    console.print(table)
    values = (
        f"{record.seat_name(seat)} {value:+.3f}" for seat, value in enumerate(report["value"])
    )
    verdict = "Proved" if report["proved"] else "Expected"
    console.print(f"{verdict} by {report['source']}: {', '.join(values)}")
    console.print(f"Best line: {' '.join(report['line'])}")
