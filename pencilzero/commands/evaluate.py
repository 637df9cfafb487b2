"""`pencilzero evaluate` and `pz.tournament`: play a tournament and rate its agents."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pencilzero import __version__, zoo
from pencilzero.arena.entrants import Entry, enter, first_stored_game
from pencilzero.arena.log import LOG, GameLog
from pencilzero.arena.manifest import Manifest
from pencilzero.arena.openings import BALANCED, Book, derive_seed, read_openings, read_positions
from pencilzero.arena.records import pairing_of
from pencilzero.arena.results import Results
from pencilzero.arena.sprt import Sprt
from pencilzero.arena.tournament import FORMATS, MOST_GAMES, Tournament, play_tournament, refit
from pencilzero.arena.workers import MOST_WORKERS
from pencilzero.base.errors import UserError, wrong_type
from pencilzero.base.machine import usable_cores
from pencilzero.commands.starting import TO_MOVE_HELP, file_or_text, require_position_for
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.core.options import declared_options
from pencilzero.reports.page import REPORT
from pencilzero.settings.game import InstanceSettings
from pencilzero.settings.schema import from_values, group, require_within, seed_setting, setting

DEFAULT_GAMES = 100
DEFAULT_SPRT_GAMES = 20_000
_OPENING_SETTINGS = "opening_moves", "openings", "position", "to_move", "difficulty"

Entries = Sequence[Entry] | Mapping[str, Entry]


@dataclass(kw_only=True)
class Settings(InstanceSettings):
    """An agent is best, random, minimax:4, minimax:50ms, rollout:1000, perfect, gtp:COMMAND,
    piskvork:COMMAND, py:module.Class, or a network: zoo, untrained, or a run, checkpoint or ONNX
    file, with @600 simulations, @50ms, or @0 for the network alone. A sweep's folder enters all its
    runs. NAME=AGENT gives a short name. gtp(SET-UP; SET-UP)@1s:COMMAND sets up an engine and its
    time, and so does the same with piskvork.
    """

    agents: list[str] = setting(
        [],
        'as in "agents=[runs/hex7@200,minimax:2]"; they join those in `out`; none rates it again',
    )
    format: str = setting(
        "round_robin", "a gauntlet is the first agent against the others", choices=FORMATS
    )
    games: int | None = setting(
        None, "for each pairing: 100, or with format=sprt at most 20,000", 1, MOST_GAMES
    )
    checkpoints: bool = setting(False, "enter each run's checkpoints, and draw its learning curve")
    anchor: str | None = setting(
        None, "the agent that has 0 Elo: the second strongest, unless it is shut out"
    )
    seed: int = seed_setting()
    opening_moves: int | str | None = setting(
        None,
        "random moves before the agents take over: enough for 1,000 openings, or none where dice "
        "give as many; balanced keeps the even ones",
    )
    openings: str | None = setting(
        None, "a file with the moves of one opening on each line, in place of random ones"
    )
    position: str | None = setting(
        None, "a diagram to start from, or a file of several with blank lines between them"
    )
    to_move: str | None = setting(None, TO_MOVE_HELP)
    difficulty: float | None = setting(
        1.0, "of a puzzle's fresh instances; null plays the game's own", 0, 1
    )
    out: str | None = setting(None, "the folder for the log and the results: one in results/")
    unchanged: bool = setting(
        False, "your py: agents, outside engines and objects are as they were, so keep their games"
    )
    workers: int | None = setting(None, "threads that play: one for each core", 1, MOST_WORKERS)
    sprt: Sprt = group(Sprt, "format=sprt plays until it knows if the first of two is stronger")


def run(settings: Settings) -> None:
    with tempfile.TemporaryDirectory(prefix="pencilzero-") as copies:
        results, folder = _evaluate(settings, settings.agents, Path(copies), print)
    print(f"{results}\n\nReport: {folder / REPORT}")


def tournament(agents: Entries = (), **settings: Any) -> Results:
    """Play a tournament, rate its agents, and return the `Results`.

    `agents` is a list, or a dictionary that gives them names. Each is a description such as
    "minimax:4", a path, or any object with a method `choose(state)`. The keywords are the settings
    of `pencilzero evaluate`, as in `env="hex", games=200`.

    With `out`, the log and the reports are kept in that folder, and a later call resumes there.
    That call need name only new agents, those that run code, and the settings that are to change.
    With `out` and no agents, its games are only rated again. Without it, no files are left.

    Raises ValueError for a bad setting, an agent that does not fit the game, a folder that holds
    another tournament, or an exception in an agent.
    """
    if isinstance(agents, str | os.PathLike):
        raise UserError(f"agents must be a list, as in agents=[{os.fspath(agents)!r}, 'random']")
    if not isinstance(agents, Iterable):
        raise wrong_type("agents", "a list or a dictionary of agents", agents)
    entries = agents if isinstance(agents, Mapping) else list(agents)
    checked = from_values("evaluate", Settings, settings)
    with tempfile.TemporaryDirectory(prefix="pencilzero-") as scratch:
        if entries and not checked.out:
            checked.out = str(Path(scratch, "tournament"))
        return _evaluate(checked, entries, Path(scratch), lambda _: None)[0]


def _evaluate(
    settings: Settings, entries: Entries, copies: Path, say: Callable[[str], None]
) -> tuple[Results, Path]:
    out = Path(settings.out).expanduser() if settings.out else None
    if entries:
        event = _resolved(settings, entries, copies, out)
        out = out or _folder_in_results(event)
        return play_tournament(event, out, say), out
    if out is None or settings.games is not None:
        raise UserError('name the agents, as in "agents=[minimax:4,random]"; see --help')
    return refit(out, settings.anchor), out


def _resolved(settings: Settings, entries: Entries, copies: Path, out: Path | None) -> Tournament:
    entrants = enter(entries, copies, settings.checkpoints)
    earlier = Manifest.read(out) if out else None
    # A command that names its game is taken at its word, and then compared with the folder.
    resumed = earlier.game if earlier and "name" not in settings.env else None
    stored = resumed or first_stored_game(entrants)
    if out and earlier and (records := GameLog(out / LOG).records):
        absent = earlier.absent(out, entrants)
        entrants += absent
        if "format" not in settings.given:
            first = earlier.first
            entrants.sort(key=lambda entrant: entrant.entry != first)
        # An older tournament did not store `games`, but newcomers should play as many as the rest.
        played = {"games": max(Counter(map(pairing_of, records)).values())} if absent else {}
        kept = (earlier.settings or played) | {"seed": earlier.openings.get("seed")}
        settings = _on_top_of(kept, settings)
    else:
        earlier = None
    settings.sprt.check()
    if settings.sprt != Sprt() and settings.format != "sprt":
        raise UserError("the sprt settings need format=sprt")
    game = settings.game(stored)
    keeps_book = settings.given.keys().isdisjoint(_OPENING_SETTINGS)
    book = earlier.book(settings.seed) if earlier and keeps_book else _book(settings, game)
    uncopied = {agent.name for agent in earlier.agents if not agent.network} if earlier else set()
    entrants = [
        e.with_copy(zoo.agents_for(game)[0].file, copies)
        if e.spec.kind == zoo.NAME and e.name not in uncopied
        else e
        for e in entrants
    ]
    games = settings.games or (DEFAULT_SPRT_GAMES if settings.format == "sprt" else DEFAULT_GAMES)
    return Tournament(
        game,
        entrants,
        replace(book, shared=earlier.shared_openings if earlier else True),
        settings.format,
        games,
        settings.sprt,
        settings.anchor,
        settings.workers or usable_cores(),
        settings.unchanged,
    )


def _on_top_of(kept: dict[str, Any], settings: Settings) -> Settings:
    """Fill in the settings that the command left out with those that its tournament had."""
    formats = {settings.given.get("format", kept.get("format")), kept.get("format")}
    if len(formats) > 1 and "sprt" in formats:  # There, `games` is only a limit.
        kept = {key: kept.get(key) for key in ("seed", "anchor")}
    return from_values("evaluate", Settings, kept | settings.given)


def _book(settings: Settings, game: Game) -> Book:
    length, balanced = settings.opening_moves, isinstance(settings.opening_moves, str)
    if isinstance(length, str):
        if length.lower() != BALANCED:
            raise UserError(f"opening_moves must be a whole number or {BALANCED}, not {length!r}")
        length = None
    require_within("opening_moves", length, 0, max(game.longest - 1, 0))
    if settings.openings and settings.opening_moves is not None:
        raise UserError("set openings or opening_moves, not both")
    if game.seats == 1 and (settings.openings or settings.opening_moves):
        raise UserError(f"{game.name} is a puzzle, which has fresh instances and no openings")
    if settings.openings and isinstance(game.rules, AnyInstance):
        raise UserError("a file's openings are for one instance; add instances=fixed")
    require_position_for(settings.to_move, settings.position)
    if settings.position is not None:
        if settings.openings:
            raise UserError("set openings or position, not both")
        positions = read_positions(file_or_text(settings.position), game, settings.to_move)
        return Book(settings.seed, length, (), None, positions, balanced=balanced)
    lines = read_openings(settings.openings, game) if settings.openings else ()
    own_instance = game.seats > 1 or _names_an_instance(settings, game)
    difficulty = None if own_instance else settings.difficulty
    return Book(settings.seed, length, lines, difficulty, balanced=balanced)


def _names_an_instance(settings: Settings, game: Game) -> bool:
    return any(
        name in settings.env and getattr(game.rules, name) != option.default
        for name, option in declared_options(type(game.rules)).items()
        if option.changes == "instance"
    )


def _folder_in_results(event: Tournament) -> Path:
    """Name a folder after all that decides the games, so that the same command resumes in it."""
    agents = [entrant.listing() for entrant in event.entrants]
    source = type(event.game.rules).__module__  # a game file's is named by its contents
    code = derive_seed(__version__, event.game.identity(), source, event.book, event.format, agents)
    return Path("results", f"{event.game.name}-{code:08x}")
