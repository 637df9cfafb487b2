"""Play a tournament in its folder: start it, resume it or extend it."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pencilzero import __version__
from pencilzero.agents.loading import KINDS
from pencilzero.arena.balanced import BalancedBook
from pencilzero.arena.entrants import Entrant, require_few_enough, require_playable
from pencilzero.arena.log import LOG, GameLog
from pencilzero.arena.manifest import MANIFEST, NETWORKS, Manifest
from pencilzero.arena.openings import Book
from pencilzero.arena.results import ResultFiles, Results
from pencilzero.arena.schedule import Schedule, pairings_of
from pencilzero.arena.sprt import Decision, Sprt, set_scores
from pencilzero.arena.summary import Summary
from pencilzero.arena.workers import Crew
from pencilzero.base.errors import UserError, unknown
from pencilzero.base.storage import own_folder, write_atomically
from pencilzero.envs.core.game import Game
from pencilzero.reports.wording import count

FORMATS = "round_robin", "gauntlet", "sprt"
MOST_GAMES = 1_000_000
_EARLIER = "earlier"
_FIRST_WAVE = 16


@dataclass(frozen=True)
class Tournament:
    """A tournament, as a user asked for it."""

    game: Game
    entrants: Sequence[Entrant]
    book: Book
    format: str
    games: int
    """For each pairing. In a sequential test, the most that it may take."""
    sprt: Sprt
    anchor: str | None
    workers: int
    unchanged: bool
    """Whether the user vouches that the external agents are those that played the logged games."""

    @property
    def challenger(self) -> str | None:
        return self.entrants[0].entry if self.format == "gauntlet" else None

    def settings(self) -> dict[str, Any]:
        """Return the settings that a later command need not give again."""
        test = vars(self.sprt) if self.format == "sprt" else {}
        plan = {"format": self.format, "games": self.games, "anchor": self.anchor}
        return plan | {f"sprt.{key}": value for key, value in test.items()}

    def check(self) -> None:
        """Refuse what cannot work, before anything is written."""
        names, is_puzzle = [entrant.name for entrant in self.entrants], self.game.seats == 1
        if len(names) < 2 and not is_puzzle:
            raise UserError(
                f"a tournament needs two agents or more, as in agents=[{names[0]},random]"
            )
        if self.format == "sprt" and (len(names) != 2 or is_puzzle):
            raise UserError(
                "format=sprt takes exactly two agents, and a game of two seats or more; "
                "otherwise set format=round_robin"
            )
        if self.anchor is not None and self.anchor not in names:
            raise unknown("anchor", self.anchor, names)
        total = self.games * len(pairings_of(self.entrants, self.game.seats, self.challenger))
        if total > MOST_GAMES:
            raise UserError(
                f"{total:,} games are more than the limit of {MOST_GAMES:,}; lower games"
            )
        require_playable(self.game, self.entrants)


def play_tournament(event: Tournament, folder: Path, say: Callable[[str], None]) -> Results:
    event.check()
    files = ResultFiles(folder)
    with own_folder(folder, LOG, "tournament"):
        log = GameLog(folder / LOG)
        manifest = _manifest_for(event, folder, log)
        lineup = manifest.admit(folder, event.entrants)
        book = event.book
        if book.balanced:
            book = BalancedBook(book, event.game, lineup, log.records)
        schedule = Schedule(event.game, book, lineup, event.challenger, log)
        notes = _set_aside(lineup, manifest, event.unchanged, log, say)
        manifest.version, manifest.settings = __version__, event.settings()
        manifest.first = event.entrants[0].entry
        manifest.write(folder)  # Not before: it vouches for the games that are left in the log.
        if log.records:
            say(f"Going on from the {count(len(log.records), 'game')} in {folder}.")
        kept = {entrant.name: entrant.network for entrant in lineup}
        notes += [
            f"{entrant.name} has changed since this tournament began. It plays here as it was "
            "then; name a new out= folder to rate it as it is now."
            for entrant in event.entrants
            if entrant.network != kept[entrant.name]
        ]
        # An object of the user's cannot be copied for each thread.
        has_objects = any(entrant.chooser is not None for entrant in lineup)
        test = None
        with closing(Crew(1 if has_objects else event.workers, event.book.seed)) as crew:
            if event.format == "sprt":
                decision, remedy = _play_until_decided(event, schedule, crew)
                first, second = (entrant.name for entrant in event.entrants)
                notes.append(event.sprt.in_words(decision, first, second, remedy))
                test = {"agents": [first, second], **vars(event.sprt), **decision._asdict()}
            else:
                schedule.play_up_to(event.games, crew)
        return files.publish(Summary(log.records, manifest, event.anchor, notes, test))


def refit(folder: Path, anchor: str | None) -> Results:
    """Rate the games in a folder's log, and play none."""
    if not (folder / LOG).is_file():
        raise UserError(f"there is no {folder / LOG} to rate; to play, name agents=[...]")
    files = ResultFiles(folder)
    with own_folder(folder, LOG, "tournament"):
        records, manifest = GameLog(folder / LOG).records, Manifest.read(folder)
        agents = {name for record in records for name in record["seats"]}
        if manifest is None or len(agents) > len(manifest.agents):  # what we played always opens
            require_few_enough(len(agents))
        if anchor is None and manifest and manifest.settings.get("anchor") in agents:
            anchor = manifest.settings["anchor"]
        return files.publish(Summary(records, manifest, anchor))


def _manifest_for(event: Tournament, folder: Path, log: GameLog) -> Manifest:
    manifest = Manifest.read(folder)
    if manifest is None and log.path.exists() and log.path.stat().st_size:
        raise UserError(f"{folder} has no {MANIFEST}, so its games can be rated but not added to")
    if manifest is None or not log.records:
        log.replace([])  # first, since it marks the folder as a tournament
        manifest = Manifest.new(event.game, event.book)
    elif difference := manifest.difference(event.game, event.book, event.entrants):
        raise UserError(f"{folder} holds another tournament: {difference}; name a new out= folder")
    return manifest


def _set_aside(
    lineup: Sequence[Entrant],
    manifest: Manifest,
    unchanged: bool,
    log: GameLog,
    say: Callable[[str], None],
) -> list[str]:
    """Take the games of agents that may have changed out of the log, and return a note on that.

    The user's own code may import or read anything, so no digest could show that it is the same.
    An upgrade may change what a name such as `best` stands for, whatever the user vouches for.
    The tournament is first copied whole, so that nothing is lost.
    """
    folder, played = log.path.parent, {name for r in log.records for name in r["seats"]}
    kinds = {entrant.name: KINDS[entrant.spec.kind] for entrant in lineup if entrant.name in played}
    is_upgraded = manifest.version != __version__
    upgraded = {name for name, kind in kinds.items() if kind.changes_with_version and is_upgraded}
    changed = upgraded | {name for name in kinds if kinds[name].is_external and not unchanged}
    names = ", ".join(sorted(changed))
    if not names:
        return []
    copies = (folder / _EARLIER / str(number) for number in itertools.count(1))
    copy = next(path for path in copies if not path.exists())
    for file in log.path, folder / MANIFEST, *(folder / NETWORKS).glob("[!.]*"):
        write_atomically(copy / file.relative_to(folder), file.read_bytes())
    log.replace([record for record in log.records if changed.isdisjoint(record["seats"])])
    remedy = (
        f"Another version played the earlier games; to rate those, give only out={copy}."
        if upgraded
        else f"To resume the earlier games instead, add out={copy} unchanged=true."
    )
    say(f"{names} may have changed, and will play afresh. {remedy}")
    return [f"The earlier games of {names} do not count here. They are kept in {copy}."]


def _play_until_decided(event: Tournament, schedule: Schedule, crew: Crew) -> tuple[Decision, str]:
    """Play in waves whose sizes are fixed, so that a seed gives the same games on any machine.

    Also returns why it stopped, if undecided. It gives up after a wave in which no opening counted.
    """
    agent, sets, counted = event.entrants[0].name, 0, 0
    while True:
        sets += max(_FIRST_WAVE, sets // 8)
        games = min(sets * schedule.set_size, event.games)
        schedule.play_up_to(games, crew)
        is_last = games == event.games
        so_far = [r for r in schedule.log.records if is_last or r["opening"] < sets]
        decision = event.sprt.judge(set_scores(so_far, agent, schedule.set_size))
        if is_last or decision.stronger is not None:
            return decision, "raise games to go on"
        if decision.sets == counted:
            return decision, "further games only repeated earlier ones, or ended in a failure"
        counted = decision.sets
