"""An agent's analysis in a player's terms: chances of winning, and mistakes."""

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.preferences import preferences
from pencilzero.envs.core.game import State
from pencilzero.mcts.endings import loses_at_once
from pencilzero.records.record import Record
from pencilzero.solvers.solve import Solver, TooLarge, is_hopeless

MISTAKE = 0.15
"""A move is a mistake if it gives away this much of the mover's chance."""
LONGEST_LINE = 12
PUZZLE_SECONDS = 5.0
_MOST_ESCAPES = 8
"""How many other moves are searched for a way out of a proved loss."""
_MEGABYTES = 256
_NO_SOLUTION = "This puzzle has no solution, so no move is to blame."

Outlook = Mapping[str, Any]


class Judge:
    """Gives hints and reviews moves, by an agent's analysis.

    One wrong step spoils a puzzle, so there it spends up to `seconds` more on finding a proof.
    Analyses are kept, since the position after one move is that before the next.
    """

    def __init__(self, agent: Agent, name: str, seconds: float = PUZZLE_SECONDS) -> None:
        self._agent, self._name, self._seconds = agent, name, seconds
        self._known: dict[State, Analysis] = {}
        self._solver = None
        if agent.game.seats == 1:
            self._solver = Solver(agent.game, seconds=seconds / 2, megabytes=_MEGABYTES)

    def hint(self, record: Record) -> dict[str, Any]:
        """The move to try, who says so, and any warning. A spoilt puzzle has no move to try."""
        state = record.state
        analysis = self._analysis(state)
        hint = {"move": analysis.line[0], "source": analysis.source, "warning": ""}
        if state.game.seats == 1 and not analysis.is_proved:
            return hint | {"warning": "That is only a guess: no solution was found in time."}
        if not _is_lost(self.outlook(state), state.to_move):
            return hint
        if state.game.seats > 1:
            return hint | {"warning": "The game is lost against best play."}
        start = self.outlook(record.states[0])
        cause = ": an earlier move was wrong" if start["is_proved"] else ""
        warning = _NO_SOLUTION if _is_lost(start, 0) else f"It cannot be solved from here{cause}."
        return hint | {"move": None, "warning": warning}

    def advise(self, state: State) -> dict[str, Any]:
        analysis, seats = self._analysis(state), state.game.seats
        values, best = analysis.values | analysis.proved, analysis.line[0]
        shares = preferences(analysis)
        return {
            "moves": [
                {
                    "move": move,
                    "share": shares[move],
                    "chance": chance(values[move], seats, move in analysis.proved)
                    if move in values
                    else None,
                    "proved": analysis.proved.get(move),
                }
                for move in sorted(shares, key=lambda move: (move != best, -shares[move]))
            ],
            **self.outlook(state),
            "proved": list(analysis.value) if analysis.is_proved else None,
            "line": analysis.line[:LONGEST_LINE],
            "simulations": sum(analysis.visits.values()),
        }

    def outlook(self, state: State) -> dict[str, Any]:
        """Each seat's chance, whether that is exact, and who says so."""
        if state.is_over:
            values, is_proved, source = state.returns, True, ""
        else:
            found = self._analysis(state)
            values, is_proved = found.value, bool(found.is_proved)
            source = found.source or self._name
        chances = [chance(value, state.game.seats, is_proved) for value in values]
        return {"chances": chances, "is_proved": is_proved, "source": source}

    def review(self, state: State, played: str) -> dict[str, Any]:
        """Judge a move against the best other one, by searching as long after each."""
        analysis, game, seat = self._analysis(state), state.game, state.to_move
        played, name = game.actions[game.action(played)], game.rules.name_of_seat(state.array, seat)
        verdict = {"seat": seat, "seat_name": name, "judged_by": analysis.source or self._name}
        got, is_got_exact = self._worth(state, played)
        was_lost = _is_lost(self.outlook(state), seat)
        is_fatal = loses_at_once(state, played) and not (was_lost and game.seats == 1)
        is_thrown_away = is_got_exact and got == 0 and not was_lost
        escape = self._escape(state, played, is_fatal) if is_fatal or is_thrown_away else None
        mended = self._mended(state, played) if is_thrown_away and game.seats == 1 else None
        better = mended or escape or analysis.line[0]
        if better == played:
            return verdict | {"is_mistake": False}
        could, is_could_exact = self._worth(state, better)
        is_proved = is_could_exact and is_got_exact
        is_worse = could > got if is_proved else could - got >= MISTAKE
        return verdict | {
            "is_mistake": is_worse or escape is not None,
            "is_proved": is_proved,
            "loses_at_once": is_fatal,
            "better": better,
            "chance_before": could,
            "chance_after": got,
        }

    def _mended(self, state: State, played: str) -> str | None:
        """Find a move that solves a puzzle from the same first click, such as a cell's digit."""
        clicks = state.picture().clicks_for(state.legal_moves())
        alike = (move for move in clicks if clicks[move][:1] == clicks[played][:1])
        tried = itertools.islice((move for move in alike if move != played), _MOST_ESCAPES)
        return next((move for move in tried if self._worth(state, move) == (1, True)), None)

    def _escape(self, state: State, played: str, is_fatal: bool) -> str | None:
        """Another move that is not proved to lose or, after a fatal one, at least lasts longer."""
        analysis, seats = self._analysis(state), state.game.seats
        ranked = dict.fromkeys([analysis.line[0], *analysis.values, *state.legal_moves()])
        others = [move for move in ranked if move != played and not loses_at_once(state, move)]
        hopeful = (m for m in others if chance(analysis.proved.get(m, 1), seats, is_proved=True))
        if not _is_lost(self.outlook(state), state.to_move):
            for move in itertools.islice(hopeful, _MOST_ESCAPES):
                if self._worth(state, move) != (0, True):
                    return move
        return others[0] if is_fatal and others else None

    def _worth(self, state: State, move: str) -> tuple[float, bool]:
        """The mover's chance after a move, and whether that is exact."""
        if (proved := self._analysis(state).proved.get(move)) is not None:
            return chance(proved, state.game.seats, is_proved=True), True
        if loses_at_once(state, move):
            return 0.0, True
        after = self.outlook(state.play(move))
        return after["chances"][state.to_move], after["is_proved"]

    def _analysis(self, state: State) -> Analysis:
        if state not in self._known:
            self._known[state] = _hopeless(state) if is_hopeless(state) else self._checked(state)
        return self._known[state]

    def _checked(self, state: State) -> Analysis:
        """The agent's analysis, or for a puzzle a proof in its place, if one is found in time."""
        found = self._agent.analyze(state)
        if self._solver is None or found.is_proved:
            return found
        deadline = time.perf_counter() + self._seconds
        with contextlib.suppress(TooLarge):
            value = self._solver.returns(state)
            line = list(itertools.islice(self._solver.line(state), LONGEST_LINE))
            proved = found.proved | {line[0]: value[0]}
            return dataclasses.replace(
                found, value=value, line=line, proved=proved, is_proved=True, source="the solver"
            )
        # On the clock a search goes on where it left off, and a network solves other puzzles.
        while self._agent.timed and not found.is_proved and time.perf_counter() < deadline:
            found = self._agent.analyze(state)
        return found


def explain_losses(
    record: Record, outlooks: Sequence[Outlook], mistaken: Collection[int]
) -> Iterator[str]:
    """A sentence on each seat that has lost without a mistake, or never had a chance.

    There is an outlook for each of the record's states. `mistaken` has the seats with a mistake.
    """
    for seat in range(record.game.seats):
        if not (_is_lost(outlooks[-1], seat) or seat == record.resigned):
            continue
        name, is_puzzle = record.seat_name(seat), record.game.seats == 1
        turns = [ply for ply, state in enumerate(record.states[:-1]) if state.to_move == seat]
        if _is_lost(outlooks[0], seat):
            yield _NO_SOLUTION if is_puzzle else f"For {name}, the game was lost from the start."
        elif turns and seat not in mistaken:
            # A judge often sees what a move has cost only once the reply is made.
            chances = [outlooks[ply]["chances"][seat] for ply in [*turns, -1]]
            falls = zip(turns, chances, chances[1:])
            ply, before, after = max(falls, key=lambda fall: fall[1] - fall[2])
            whose = "The" if is_puzzle else f"{name} made no clear mistake. That side's"
            move, fall = f"move {ply + 1} ({record.moves[ply]})", f"{before:.0%} to {after:.0%}"
            trend = f"fell most after {move}, from {fall}" if before > after else "never fell"
            yield f"{whose} chance {trend}."


def _is_lost(outlook: Outlook, seat: int) -> bool:
    return outlook["is_proved"] and outlook["chances"][seat] == 0


def chance(expected_return: float, seats: int, is_proved: bool = False) -> float:
    """From 0 for a loss to 1 for a win. A draw is an equal share, and a sure dead end is 0."""
    if seats == 1 and is_proved:
        return float(expected_return == 1)
    lowest = -1 / max(seats - 1, 1)
    return min(1.0, max(0.0, (float(expected_return) - lowest) / (1 - lowest)))


def _hopeless(state: State) -> Analysis:
    """A network would go on as hopefully as ever, for the partial credit."""
    moves = state.legal_moves()
    lost = dict.fromkeys(moves, -1.0)
    return Analysis.without_visits(moves, lost, (-1.0,), moves[:1], lost, True, "the solver")
