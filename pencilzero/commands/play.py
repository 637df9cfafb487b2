"""`pencilzero play`: a game in the terminal."""

import contextlib
import functools
import secrets
import sys
from dataclasses import dataclass

from pencilzero.agents import loading
from pencilzero.agents.base import Agent
from pencilzero.configs import seed_setting, setting
from pencilzero.envs.core.errors import UserError, unknown
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.move_lists import typed_moves
from pencilzero.play.record import Record
from pencilzero.play.terminal import Table
from pencilzero.settings import GameSettings

BEST = "best@500ms"


@dataclass(kw_only=True)
class Settings(GameSettings):
    agent: str | None = setting(None, "plays the other seats and gives hints: best@500ms")
    seat: list[str] = setting(
        ["0"], "yours, by number from 0 or by name: seat=white, seat=0,2, seat=all, seat=none"
    )
    moves: str = setting("", "start after these moves, as in moves='d4 c3'")
    difficulty: float | None = setting(None, "from 0 to 1: a fresh instance of a puzzle")
    save: str | None = setting(None, "write the game to this SVG file on leaving")
    seed: int | None = seed_setting("of the agent and of a fresh puzzle: new each time", None)


def run(settings: Settings) -> None:
    seed = secrets.randbits(32) if settings.seed is None else settings.seed
    game = settings.game(loading.stored_game(settings.agent) if settings.agent else None)
    opponent = settings.agent or BEST
    people = _seats(game, settings.seat)
    record = Record.of(_start(game, settings.difficulty, seed), typed_moves(game, settings.moves))
    adviser = BEST if loading.parse_agent(opponent).kind == "random" else opponent
    with contextlib.ExitStack() as at_the_end:

        @functools.cache
        def load(description: str) -> Agent:
            agent = loading.agent(description, game, seed)
            at_the_end.callback(agent.close)
            return agent

        if settings.agent:
            load(opponent)  # one that does not fit is refused before the game, not in it
        table = Table(record, people, lambda: load(opponent), lambda: load(adviser))
        if settings.save:
            record.save(settings.save)  # likewise
            at_the_end.callback(lambda: table.record.save(str(settings.save)))
        _introduce(table, people, opponent)
        _prepare_input()
        table.play()


def _start(game: Game, difficulty: float | None, seed: int) -> State:
    if difficulty is None:
        return game.initial()
    if not game.has_generator:
        raise UserError(f"difficulty is for puzzles; {game.name} has only one start")
    return game.generate(seed, difficulty)


def _seats(game: Game, typed: list[str]) -> set[int]:
    seats = range(game.seats)
    known = {"all": set(seats), "none": set()}
    for seat in seats:
        known[str(seat)] = known[game.rules.seat_names[seat].lower()] = {seat}
    for word in typed:
        if word.lower() not in known:
            raise unknown("seat", word, known)
    return {seat for word in typed for seat in known[word.lower()]}


def _introduce(table: Table, people: set[int], opponent: str) -> None:
    game = table.record.state.game
    goal = (game.rules.__doc__ or "").split("\n\n")[0]
    table.say(f"{game.rules.title}. {' '.join(goal.split())}")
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
