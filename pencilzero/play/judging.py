"""An agent's analysis in a player's terms: chances of winning, mistakes and luck."""

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.expectation import Expectation, expectation, mean_of, rolls_of
from pencilzero.agents.preferences import preferences
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.notation import teaching
from pencilzero.mcts.endings import loses_at_once
from pencilzero.play.luck import Outlook, explain_luck, luck_of
from pencilzero.play.scales import Scale, chance
from pencilzero.records.record import Record
from pencilzero.solvers.search import is_won_or_lost
from pencilzero.solvers.solve import Solver, TooLarge, is_hopeless, is_puzzle

_MISTAKE, _FINE_MISTAKE = 0.15, 0.05
_TRIFLE = 0.01
"""A smaller loss of chance is no mistake even if it is proved, unless it is in whole points."""
LONGEST_LINE = 12
PUZZLE_SECONDS = 5.0
_MOST_ESCAPES = 8
"""How many other moves are searched for a way out of a proved loss."""
_MEGABYTES = 256
_NO_SOLUTION = "This puzzle has no solution, so no move is to blame."


class Judge:
    """Gives hints and reviews moves, by an agent's analysis.

    One wrong step spoils a puzzle, so there it spends up to `seconds` more on finding a proof.
    Analyses are kept, since the position after one move is that before the next. A move is judged
    before the dice that follow it, by the mean over their outcomes.
    """

    def __init__(self, agent: Agent, name: str, seconds: float = PUZZLE_SECONDS) -> None:
        self._agent, self._name, self._seconds = agent, name, seconds
        self._known: dict[State, Analysis] = {}
        self._before_rolls: dict[State, Expectation] = {}
        self._solver = None
        if is_puzzle(agent.game):
            self._solver = Solver(agent.game, seconds=seconds / 2, megabytes=_MEGABYTES)

    def hint(self, record: Record) -> dict[str, Any]:
        """The move to try, who says so, and any warning. A spoilt puzzle has no move to try."""
        state = record.state
        if state.to_move == CHANCE:
            return {"move": None, "source": "", "warning": "The dice are next."}
        analysis = self._analysis(state)
        hint = {"move": analysis.line[0], "source": analysis.source, "warning": ""}
        if self._solver and not analysis.is_proved:
            return hint | {"warning": "That is only a guess: no solution was found in time."}
        if not _is_lost(self.outlook(state), state.to_move):
            return hint
        if not self._solver:
            return hint | {"warning": "The game is lost against best play."}
        start = self.outlook(record.states[0])
        cause = ": an earlier move was wrong" if start["is_proved"] else ""
        warning = _NO_SOLUTION if _is_lost(start, 0) else f"It cannot be solved from here{cause}."
        return hint | {"move": None, "warning": warning}

    def advise(self, state: State) -> dict[str, Any]:
        """Return the page's analysis. Of a roll, it has the odds and seat 0's chances."""
        if state.to_move != CHANCE:
            return advice_of(state, self._analysis(state), self._name)
        rolls = rolls_of(self._agent, state)
        mean = self._before_rolls[state] = mean_of(rolls)
        moves = [
            {"move": move, "share": odds, "chance": chance(after.value[0], state.game)}
            | {"proved": after.value[0] if after.is_proved else None}
            for move, odds, after in rolls
        ]
        proved = list(mean.value) if mean.is_proved else None
        return {
            "moves": moves,
            **self.outlook(state),
            "proved": proved,
            "line": [],
            "simulations": 0,
        }

    def outlook(self, state: State) -> dict[str, Any]:
        """Each seat's chance, whether that is exact, and who says so."""
        if state.is_over:
            return _outlook_of(state.game, Expectation(state.returns, True), "")
        if state.to_move != CHANCE:
            return _outlook_of(state.game, self._analysis(state), self._name)
        if state not in self._before_rolls:
            self._before_rolls[state] = expectation(self._agent, state)
        return _outlook_of(state.game, self._before_rolls[state], self._name)

    def review(self, state: State, played: str) -> dict[str, Any]:
        """Judge a move against the best other one, by searching as long after each.

        A roll is never a mistake. Its verdict has each seat's `luck`, in chance.
        """
        game, seat, before = state.game, state.to_move, self.outlook(state)
        played, name = state.name_of(state.action_of(played)), teaching.mover_name(state)
        verdict = {"seat": seat, "seat_name": name, "judged_by": before["source"]}
        if seat == CHANCE:
            luck = luck_of(before, self.outlook(state.play(played)))
            return verdict | {"is_mistake": False, "luck": luck}
        got, is_got_exact = self._worth(state, played)
        was_lost = _is_lost(before, seat)
        is_fatal = _is_fatal(state, played) and not (was_lost and game.seats == 1)
        is_thrown_away = is_got_exact and got == 0 and not was_lost
        escape = self._escape(state, played, is_fatal) if is_fatal or is_thrown_away else None
        mended = self._mended(state, played) if is_thrown_away and self._solver else None
        better = mended or escape or self._analysis(state).line[0]
        if better == played:
            return verdict | {"is_mistake": False}
        could, is_could_exact = self._worth(state, better)
        is_proved = is_could_exact and is_got_exact
        trifle = _TRIFLE if game.has_chance or Scale.of(game).name == "return" else 1e-6
        is_worse = could - got > trifle if is_proved else could - got >= mistake_size(game)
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
        analysis, game = self._analysis(state), state.game
        ranked = dict.fromkeys([analysis.line[0], *analysis.values, *state.legal_moves()])
        others = [move for move in ranked if move != played and not _is_fatal(state, move)]
        hopeful = (m for m in others if chance(analysis.proved.get(m, 1), game, is_proved=True))
        if not _is_lost(self.outlook(state), state.to_move):
            for move in itertools.islice(hopeful, _MOST_ESCAPES):
                if self._worth(state, move) != (0, True):
                    return move
        return others[0] if is_fatal and others else None

    def _worth(self, state: State, move: str) -> tuple[float, bool]:
        """The mover's chance after a move, and whether that is exact."""
        if (proved := self._analysis(state).proved.get(move)) is not None:
            return chance(proved, state.game, is_proved=True), True
        if _is_fatal(state, move):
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


def mistake_size(game: Game) -> float:
    """Return how much chance a move must give away to be a mistake.

    One move shifts a mean over dice, or a margin, far less than it can shift a win.
    """
    return _MISTAKE if is_won_or_lost(game) else _FINE_MISTAKE


def advice_of(state: State, analysis: Analysis, judge: str) -> dict[str, Any]:
    """Put an analysis of a seat's moves as the page shows it. `judge` names who made it."""
    values, best = analysis.values | analysis.proved, analysis.line[0]
    shares = preferences(analysis)
    return {
        "moves": [
            {
                "move": move,
                "share": shares[move],
                "chance": chance(values[move], state.game, move in analysis.proved)
                if move in values
                else None,
                "proved": analysis.proved.get(move),
                "visits": analysis.visits.get(move, 0),
                "then": analysis.line_of(move)[1:LONGEST_LINE],
            }
            for move in sorted(shares, key=lambda move: (move != best, -shares[move]))
        ],
        **_outlook_of(state.game, analysis, judge),
        "proved": list(analysis.value) if analysis.is_proved else None,
        "line": analysis.line[:LONGEST_LINE],
        "simulations": sum(analysis.visits.values()),
        "speed": round(analysis.speed),
    }


def explain_losses(
    record: Record, outlooks: Sequence[Outlook], mistaken: Collection[int]
) -> Iterator[str]:
    """Yield sentences on the luck, and on each seat that lost with no mistake or no chance.

    There is an outlook for each of the record's states. `mistaken` has the seats with a mistake.
    """
    yield from explain_luck(record, outlooks)
    for seat in range(0 if record.game.is_graded else record.game.seats):
        if not (_is_lost(outlooks[-1], seat) or seat == record.resigned):
            continue
        name, is_alone = record.seat_name(seat), record.game.seats == 1
        turns = [ply for ply, state in enumerate(record.states[:-1]) if state.to_move == seat]
        if _is_lost(outlooks[0], seat):
            yield _NO_SOLUTION if is_alone else f"For {name}, the game was lost from the start."
        elif turns and seat not in mistaken and record.game.has_chance:
            yield f"{name} made no clear mistake."
        elif turns and seat not in mistaken:
            # A judge often sees what a move has cost only once the reply is made.
            chances = [outlooks[ply]["chances"][seat] for ply in [*turns, -1]]
            falls = zip(turns, chances, chances[1:])
            ply, before, after = max(falls, key=lambda fall: fall[1] - fall[2])
            whose = "The" if is_alone else f"{name} made no clear mistake. That side's"
            move, fall = f"move {ply + 1} ({record.moves[ply]})", f"{before:.0%} to {after:.0%}"
            trend = f"fell most after {move}, from {fall}" if before > after else "never fell"
            yield f"{whose} chance {trend}."


def _is_lost(outlook: Outlook, seat: int) -> bool:
    return outlook["is_proved"] and outlook["chances"][seat] == 0


def _is_fatal(state: State, move: str) -> bool:
    """Tell whether a move loses at once. Where margins count, a quick loss may be the best."""
    return not state.game.is_graded and loses_at_once(state, move)


def _outlook_of(game: Game, found: Analysis | Expectation, judge: str) -> dict[str, Any]:
    is_proved = bool(found.is_proved)
    chances = [chance(value, game, is_proved) for value in found.value]
    return {"chances": chances, "is_proved": is_proved, "source": found.source or judge}


def _hopeless(state: State) -> Analysis:
    """A network would go on as hopefully as ever, for the partial credit."""
    moves = state.legal_moves()
    lost = dict.fromkeys(moves, -1.0)
    return Analysis.without_visits(moves, lost, (-1.0,), moves[:1], lost, True, "the solver")
