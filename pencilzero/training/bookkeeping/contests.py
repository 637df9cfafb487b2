"""Let the runs of a sweep play each other, and say which of its settings is strongest."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero.arena.entrants import MOST_AGENTS
from pencilzero.arena.pooling import Standing, play_runs, pooled_standings
from pencilzero.arena.records import grouped
from pencilzero.arena.standings import elo
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.registry import remake
from pencilzero.models.checkpoint import checkpoint_file, read_checkpoint
from pencilzero.reports.intervals import Estimate
from pencilzero.reports.wording import Rows, count
from pencilzero.training.bookkeeping.sweeps import RunLog

SCALE = "The gap to the leading setting, in Elo or in points of solve rate, with 95% intervals"
METHOD = (
    "The interval over seeds is for the setting, and the chart shows it. The interval over games "
    "is only for these very runs."
)


class Contest(NamedTuple):
    """The result of the games between the runs of one game and board."""

    game: Game
    games: int
    simulations: int
    standings: list[Standing]
    """Each setting's gap to the first."""

    def headline(self) -> str:
        runs = count(sum(standing.runs for standing in self.standings), "run")
        return f"{self.game}: {runs} played {self.games:,} games at {self.simulations} simulations."

    def rows(self) -> Rows:
        unit = "Elo" if self.game.seats > 1 else "Solved, in points"
        leader, *others = self.standings
        rows = [["Setting", "Runs", unit, "95% over seeds", "95% over games"]]
        rows.append([leader.setting, str(leader.runs), "0", "leader", "leader"])
        for each in others:
            gap = elo(self._scaled(each.over_games).value) + "*" * each.is_bound
            seeds = self._range(each.over_seeds) if each.over_seeds else "one seed"
            rows.append([each.setting, str(each.runs), gap, seeds, self._range(each.over_games)])
        return rows

    def verdict(self) -> str:
        leader, *others = self.standings
        level = [s for s in others if s.over_seeds is None or s.over_seeds.high >= 0]
        words = f"{leader.setting} is stronger than every other setting."
        if level:
            remedy = "Train more seeds"
            if any(each.over_games.high >= 0 for each in level):
                remedy += ", and raise games,"
            names = "; ".join(each.setting for each in level)
            words = f"{leader.setting} is not shown to be stronger than {names}. {remedy} to tell."
        if any(each.is_bound for each in others):
            words += " * Some runs won every game against others, so the gap may be far larger."
        return words

    def bars(self) -> dict[str, Estimate]:
        """Return the intervals to draw. With a single seed, a setting's gap has no bounds."""
        leader, *others = self.standings
        return {leader.setting: leader.over_games} | {
            s.setting: self._scaled(
                s.over_seeds or Estimate(s.over_games.value, -math.inf, math.inf)
            )
            for s in others
        }

    def figures(self) -> list[dict[str, Any]]:
        """Return a row for each setting, with a puzzle's gaps as shares."""
        unit = "elo" if self.game.seats > 1 else "solve_rate"
        return [
            {"game": str(self.game), "setting": s.setting, "runs": s.runs}
            | {"leader": self.standings[0].setting, "unit": unit, "gap": s.over_games.value}
            | {end: getattr(s.over_seeds, end, None) for end in ("low", "high")}
            | {f"{end}_over_games": getattr(s.over_games, end) for end in ("low", "high")}
            | {"shutout": s.is_bound, "games": self.games, "simulations": self.simulations}
            for s in self.standings
        ]

    def _scaled(self, gap: Estimate) -> Estimate:
        return gap if self.game.seats > 1 else Estimate(*(100 * end for end in gap))

    def _range(self, gap: Estimate) -> str:
        _, low, high = map(elo, self._scaled(gap))
        return f"{low} to {high}"


def play_contests(
    settings: Mapping[str, Sequence[RunLog]], games: int, simulations: int
) -> tuple[list[Contest], list[str]]:
    """Play a contest for each game and board that two settings or more have in common.

    Each run plays about `games` games. Also returns a note on whatever could not take part.
    """
    if not games or len(settings) < 2:
        return [], []
    contests, notes, entries = [], [], []
    for setting, runs in settings.items():
        for run in runs:
            try:
                identity = read_checkpoint(checkpoint_file(run.folder)).game
                entries.append((json.dumps(identity, sort_keys=True), (setting, str(run.folder))))
            except UserError as error:
                notes.append(f"{run.folder} played no games: {error}.")
    for board, members in grouped(entries).items():
        folders = grouped(members)
        try:
            contests.append(_contest(json.loads(board), folders, games, simulations))
        except UserError as error:
            notes.append(f"{'; '.join(folders)} played no games: {error}.")
    if len(contests) > 1:
        notes.append("Runs of different games or boards cannot meet, so each has its own leader.")
    return contests, notes


def _contest(
    identity: dict[str, Any], folders: Mapping[str, list[str]], games: int, simulations: int
) -> Contest:
    game = remake(identity)
    if len(folders) < 2:
        raise UserError(f"no other setting has an agent for {game}")
    agents = {
        run: f"{Path(run).absolute()}@{simulations}" for runs in folders.values() for run in runs
    }
    if len(agents) > MOST_AGENTS:
        raise UserError(f"at most {MOST_AGENTS} runs can meet; name fewer in runs=[...]")
    records = play_runs(game, agents, games)
    return Contest(game, len(records), simulations, pooled_standings(records, folders))
