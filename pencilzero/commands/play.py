"""`pencilzero play`: a game in the terminal."""

import contextlib
import functools
import secrets
import sys
from dataclasses import dataclass

from pencilzero.agents import loading
from pencilzero.agents.base import Agent
from pencilzero.base.errors import UserError, unknown
from pencilzero.commands.starting import StartSettings
from pencilzero.commands.thinking import ThinkingSettings, ponder_setting
from pencilzero.envs.core.game import State
from pencilzero.envs.core.move_lists import typed_moves
from pencilzero.envs.notation import teaching
from pencilzero.play.terminal import TerminalGame
from pencilzero.records.formats import save
from pencilzero.records.record import Record
from pencilzero.settings.schema import seed_setting, setting

BEST = "best@500ms"


@dataclass(kw_only=True)
class Settings(ThinkingSettings, StartSettings):
    agent: str | None = setting(None, "plays the other seats and gives hints: best@500ms")
    seat: list[str] = setting(
        ["0"], "yours, by number from 0 or by name: seat=white, seat=0,2, seat=all, seat=none"
    )
    difficulty: float | None = setting(None, "from 0 to 1: a fresh instance of a puzzle")
    save: str | None = setting(None, "write the game to this .svg, .sgf or .json file on leaving")
    ponder: bool = ponder_setting()
    seed: int | None = seed_setting(
        "of the agent, the dice and a fresh puzzle: new each time", None
    )


def run(settings: Settings) -> None:
    seed = secrets.randbits(32) if settings.seed is None else settings.seed
    record, opponent = _start(settings, seed), settings.agent or BEST
    game, people = record.game, _seats(record.state, settings.seat)
    adviser = BEST if loading.parse_agent(opponent).kind == "random" else opponent
    with contextlib.ExitStack() as at_the_end:

        @functools.cache
        def load(description: str) -> Agent:
            cores, megabytes = settings.cores, settings.megabytes
            agent = loading.agent(description, game, seed, cores=cores, megabytes=megabytes)
            at_the_end.callback(agent.close)
            return agent

        if settings.agent:
            load(opponent)  # one that does not fit is refused before the game, not in it
        table = TerminalGame(
            record, people, lambda: load(opponent), lambda: load(adviser), seed, settings.ponder
        )
        if settings.save:
            save(record, settings.save)  # likewise
            at_the_end.callback(lambda: save(table.record, str(settings.save)))
        _introduce(table, people, opponent)
        _prepare_input()
        table.play()


def _start(settings: Settings, seed: int) -> Record:
    stored = loading.stored_game(settings.agent) if settings.agent else None
    if settings.difficulty is None:
        return settings.start(stored)
    if settings.position or settings.record:
        raise UserError("difficulty makes a fresh puzzle, so it takes no position or record")
    game, instance = settings.game(stored), (seed, settings.difficulty)
    if not game.has_random_starts:
        raise UserError(f"difficulty is for puzzles; {game.name} has only one start")
    moves = typed_moves(settings.moves, game.rules.split_moves)
    return Record.of(game.generate(*instance), moves, instance=instance)


def _seats(state: State, typed: list[str]) -> set[int]:
    seats, names = range(state.game.seats), teaching.seat_names(state)
    known = {"all": set(seats), "none": set()}
    for seat in seats:
        known[str(seat)] = known[names[seat].lower()] = {seat}
    for word in typed:
        if word.lower() not in known:
            raise unknown("seat", word, known)
    return {seat for word in typed for seat in known[word.lower()]}


def _introduce(table: TerminalGame, people: set[int], opponent: str) -> None:
    game = table.record.state.game
    table.say(f"{game.rules.title}. {teaching.goal_of(game.rules)}")
    names = [table.record.seat_name(seat) for seat in range(game.seats)]
    others = " and ".join(name for seat, name in enumerate(names) if seat not in people)
    if people and game.seats > 1:
        table.say(f"You play {' and '.join(names[seat] for seat in sorted(people))}.")
    if others:
        table.say(f"{others}: {opponent}.")
    if people:
        table.say(f"{game.rules.notation} Type help for more.".strip())


def _prepare_input() -> None:
    if reconfigure := getattr(sys.stdin, "reconfigure", None):
        reconfigure(errors="replace")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):  # Windows edits lines by itself
            import readline  # noqa: F401 (importing it gives `input` the arrow keys)
