"""`pencilzero analyze`: what an agent thinks of a position."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pencilzero.agents import loading
from pencilzero.agents.base import Analysis
from pencilzero.agents.expectation import Roll, mean_of
from pencilzero.commands.starting import StartSettings
from pencilzero.commands.thinking import ThinkingSettings
from pencilzero.envs.core.layout import CHANCE
from pencilzero.play.analysis_text import moves_text, rolls_text
from pencilzero.play.watching import watch_moves, watch_rolls
from pencilzero.records.formats import save
from pencilzero.records.record import Record
from pencilzero.reports.board_text import board_text, plain_console
from pencilzero.settings.schema import seed_setting, setting

FORMAT_VERSION = 1


@dataclass(kw_only=True)
class Settings(ThinkingSettings, StartSettings):
    """A terminal shows the analysis as it changes. Ctrl-C ends the search and prints its result."""

    agent: str = setting(
        "best@1s",
        "a run, checkpoint or ONNX file, as in runs/hex7@600; or best@60s, minimax:4, perfect",
    )
    top: int = setting(10, "how many moves to show", 1)
    format: str = setting("table", "of the answer", choices=("table", "json"))
    save: str | None = setting(None, "write the moves to this .svg, .sgf or .json file")
    seed: int = seed_setting()


def run(settings: Settings) -> None:
    record = settings.start(loading.stored_game(settings.agent))
    if settings.save:
        save(record, settings.save)
    state, is_table, console = record.state, settings.format == "table", plain_console()
    resources: Any = {"cores": settings.cores, "megabytes": settings.megabytes}
    agent = (
        None
        if state.is_over
        else loading.agent(settings.agent, record.game, settings.seed, **resources)
    )
    if is_table:
        console.print(board_text(state), "", record.status(), sep="\n")
    rolls: list[Roll] = []
    if agent is None:
        analysis, text = Analysis({}, {}, {}, state.returns, [], is_proved=True), ""
    elif state.to_move == CHANCE:
        of_rolls = functools.partial(rolls_text, record, agent=settings.agent)
        value, is_proved, source = mean_of(rolls := watch_rolls(agent, state, of_rolls))
        analysis = Analysis({}, {}, {}, value, [], is_proved=is_proved, source=source)
        text = of_rolls(rolls)
    else:
        of_moves = functools.partial(moves_text, record, top=settings.top, agent=settings.agent)
        text = of_moves(analysis := watch_moves(agent, state, of_moves))
    if not is_table:
        print(json.dumps(_report(record, analysis, rolls, settings), indent=2))
    elif text:
        console.print(text)


def _report(
    record: Record, analysis: Analysis, rolls: Sequence[Roll], settings: Settings
) -> dict[str, Any]:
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
        "lines": {move: analysis.line_of(move) for move in list(analysis.visits)[: settings.top]},
        "simulations": analysis.simulations,
        "outcomes": [
            {
                "move": move,
                "odds": odds,
                "value": list(map(float, after.value)),
                "proved": after.is_proved,
            }
            for move, odds, after in rolls
        ],
    }
