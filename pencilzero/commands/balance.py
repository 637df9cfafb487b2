"""`pencilzero balance`: is this game fair?"""

import itertools
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pencilzero.arena.balance import SelfMatch, default_agents, solve_start
from pencilzero.arena.balance_report import Variant, balance_json, balance_text, is_balance_json
from pencilzero.arena.entrants import Entrant, enter, first_stored_game, require_playable
from pencilzero.arena.workers import MOST_WORKERS, Crew
from pencilzero.base.errors import UserError
from pencilzero.base.machine import usable_cores
from pencilzero.base.outputs import Output, write_outputs
from pencilzero.envs.core.game import Game
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.reports import terminal
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import seed_setting, setting

MOST_GAMES = 100_000
MOST_VARIANTS = 64


@dataclass(kw_only=True)
class Settings(GameSettings):
    vary: dict[str, Any] = setting(
        {}, 'options to compare, as in "vary.swap=[false,true]"; every combination is played'
    )
    agents: list[str] | None = setting(
        None, "as for `evaluate`, but each plays all the seats: strong ones that fit the game"
    )
    games: int = setting(300, "from the true start, for each agent and combination", 2, MOST_GAMES)
    first_move_games: int | None = setting(
        None,
        "further games for each first move: about `games` in all; 0 leaves them out",
        0,
        MOST_GAMES // 10,
    )
    varied_moves: int = setting(
        6, "minimax and networks draw this many first moves from those that they like", 0
    )
    seed: int = seed_setting()
    out: str | None = setting(None, "a JSON file for the results")
    workers: int | None = setting(None, "threads that play: one for each core", 1, MOST_WORKERS)


def run(settings: Settings) -> None:
    if settings.agents == []:
        raise UserError('name at least one agent, as in "agents=[rollout:1000]"')
    out = _output(Path(settings.out).expanduser()) if settings.out else None
    with tempfile.TemporaryDirectory(prefix="pencilzero-") as copies:
        variants = _play(settings, Path(copies))
    print(balance_text(variants))
    if out:
        write_outputs({out: json.dumps(balance_json(variants), indent=2) + "\n"})


def _output(path: Path) -> Output:
    if path.suffix.lower() != ".json":
        raise UserError(f"out must name a JSON file, as in out={path.stem}.json")
    return Output(path, "a report of balance", is_balance_json)


def _variants(settings: Settings, entrants: Sequence[Entrant]) -> Iterator[tuple[str, Game]]:
    """Each combination of the varied options, in words and as a game that every agent can play."""
    choices = {key: v if isinstance(v, list) else [v] for key, v in settings.vary.items()}
    combinations = list(itertools.islice(itertools.product(*choices.values()), MOST_VARIANTS + 1))
    if not 1 <= len(combinations) <= MOST_VARIANTS:
        raise UserError(f"vary must give from 1 to {MOST_VARIANTS} combinations of options")
    stored = first_stored_game(entrants)
    for values in combinations:
        options = dict(zip(choices, values))
        game = replace(settings, env=settings.env | options).game(stored)
        if game.seats == 1:
            raise UserError(f"{game.name} is a puzzle, and has no seats to balance")
        require_playable(game, entrants)
        yield " ".join(f"{key}={as_typed(value)}" for key, value in options.items()), game


def _play(settings: Settings, copies: Path) -> list[Variant]:
    named = enter(settings.agents or [], copies)
    games = dict(_variants(settings, named))
    solutions = {label: solve_start(game) for label, game in games.items()}
    entrants = named or enter(default_agents(games.values(), solutions.values()), copies)
    sizes = settings.games, settings.first_move_games, settings.varied_moves, settings.seed
    matches = {label: [SelfMatch(games[label], e, *sizes) for e in entrants] for label in games}
    every = [match for own in matches.values() for match in own]
    with (
        closing(Crew(settings.workers or usable_cores(), settings.seed)) as crew,
        terminal.progress(sum(match.size for match in every)) as advance,
    ):
        crew.run(job for match in every for job in match.jobs(advance))
    return [
        Variant(game, label, solutions[label], [match.finding() for match in matches[label]])
        for label, game in games.items()
    ]
