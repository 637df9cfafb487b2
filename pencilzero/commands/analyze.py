"""`pencilzero analyze`: what an agent thinks of a position."""

import json
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from pencilzero.agents import loading
from pencilzero.agents.base import Analysis
from pencilzero.commands.starting import StartSettings
from pencilzero.records.formats import save
from pencilzero.records.record import Record
from pencilzero.reports.board_text import board_text, plain_console
from pencilzero.reports.terminal import table_text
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
    if settings.save:
        save(record, settings.save)
    if record.state.is_over:
        analysis = Analysis({}, {}, {}, record.state.returns, [], is_proved=True)
    else:
        with closing(loading.agent(settings.agent, record.game, settings.seed)) as agent:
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
    rows = [["Move", "Visits", "Prior", "Value", ""]]
    for row in report["top"]:
        value = "-" if row["value"] is None else f"{row['value']:+.3f}"
        proof = "proved" * row["proved"]
        rows.append([row["move"], f"{row['visits']:,}", f"{row['prior']:.1%}", value, proof])
    console.print(table_text(rows))
    values = (f"{record.seat_name(seat)} {v:+.3f}" for seat, v in enumerate(report["value"]))
    verdict = "Proved" if report["proved"] else "Expected"
    console.print(f"{verdict} by {report['source']}: {', '.join(values)}")
    console.print(f"Best line: {' '.join(report['line'])}")
