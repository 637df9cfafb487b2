"""`pencilzero grade`: how often an agent's move is not a perfect one, and what that costs."""

import contextlib
import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from pencilzero.agents.loading import agent, parse_agent, stored_game
from pencilzero.base.outputs import Output, json_with, write_outputs
from pencilzero.envs.core.game import Game
from pencilzero.reports.intervals import Estimate, mean, share
from pencilzero.reports.terminal import table_text
from pencilzero.settings.game import InstanceSettings
from pencilzero.settings.schema import REQUIRED, seed_setting, setting
from pencilzero.solvers.sampling import Exam, Question, mistakes_of, set_exam
from pencilzero.solvers.search import is_won_or_lost
from pencilzero.solvers.solve import Solver

FORMAT_VERSION = 1
_is_report = json_with("format_version", "game", "seed", "positions", "complete", "agents")


@dataclass(kw_only=True)
class Settings(InstanceSettings):
    agent: str = setting(
        REQUIRED, "as in runs/hex7@200 or minimax:4; a network is graded alone too"
    )
    positions: int | None = setting(
        None, "how many to sample: all those of a small game, or else 1,000", 1, 10_000_000
    )
    nodes: int = setting(
        200_000, "the solver's effort for one position; more reaches earlier in the game", 1, 10**15
    )
    seconds: float = setting(120, "stop sampling after this long, and grade what is found", 0.001)
    seed: int = seed_setting("the same one gives every agent the same positions")
    out: str | None = setting(None, "a JSON file for the figures and every mistake")


Mistakes = dict[str, list[list[tuple[Question, str]]]]
"""For each agent and each stage, the questions that it got wrong and the moves that it chose."""


def run(settings: Settings) -> None:
    out = settings.out and Output(Path(settings.out).expanduser(), "a report of grade", _is_report)
    game = settings.game(stored_game(settings.agent))
    solver = Solver(game, seconds=settings.seconds, nodes=settings.nodes)
    with contextlib.ExitStack() as stack:
        # Loaded first, so that an agent that does not fit is refused before the long part.
        agents = {
            name: stack.enter_context(contextlib.closing(agent(name, game, settings.seed)))
            for name in _entrants(settings.agent)
        }
        exam = set_exam(solver, settings.positions, settings.seed, settings.seconds)
        mistakes = {
            name: [mistakes_of(player.choose_many, stage.questions) for stage in exam.stages]
            for name, player in agents.items()
        }
    _print_report(game, exam, mistakes)
    if out:
        record = _as_json(game, exam, mistakes, settings.seed)
        write_outputs({out: json.dumps(record, indent=1) + "\n"})


def _entrants(description: str) -> list[str]:
    """The agent, after its network alone if it has one."""
    spec = parse_agent(description)
    if not spec.has_network or spec.effort.amount == 0:
        return [description]
    return [f"{spec.source or spec.kind}@0", description]


def _print_report(game: Game, exam: Exam, mistakes: Mistakes) -> None:
    questions = exam.questions
    count, solved = len(questions), sum(stage.tally["solved"] for stage in exam.stages)
    source = f"all {solved:,} of the game" if exam.is_complete else f"{solved:,} solved"
    print(f"{game}: {count:,} positions in which a mistake is possible, of {source}.\n")
    rows = [["Agent", "Mistakes", "Share", "95% interval"]]
    for name, stages in mistakes.items():
        rate, low, high = share(wrong := sum(map(len, stages)), count)
        rows.append([name, f"{wrong:,}", f"{rate:.1%}", f"{low:.1%} to {high:.1%}"])
    print(table_text(rows))
    chance = fmean(1 - len(q.right) / len(q.position.state.legal_actions) for q in questions)
    print(f"\nRandom moves would be mistakes {chance:.1%} of the time.\n")
    if not is_won_or_lost(game):
        _print_losses(game, questions, mistakes)
    rows = [["Moves played", "Positions", "Too large", *mistakes]]
    for stage, *by_agent in zip(exam.stages, *mistakes.values()):
        asked = len(stage.questions)
        rates = [f"{len(wrong) / asked:.1%}" if asked else "-" for wrong in by_agent]
        first, last = stage.played[0], stage.played[-1]
        played = f"{first} to {last}" if last > first else str(first)
        rows += [[played, f"{asked:,}", f"{stage.tally['too large']:,}", *rates]]
    print(table_text(rows))
    if any(stage.tally["too large"] for stage in exam.stages):
        print("\nPositions that were too large are left out; nodes= reaches more of them.")
    if exam.is_cut_short:
        print("\nSampling ran out of time; seconds= allows more.")


def _print_losses(game: Game, questions: list[Question], mistakes: Mistakes) -> None:
    """Say what the mistakes cost, since with dice or graded returns some are far smaller."""
    full = game.rules.full_margin()
    rows = [["Agent", "Return lost a move", "95% interval", "Most lost"]]
    rows[0] += ["Points lost a move"] * bool(full)
    for name, stages in mistakes.items():
        losses = _losses(stages, len(questions))
        lost, low, high = _mean_loss(losses)
        rows += [[name, f"{lost:.4f}", f"{low:.4f} to {high:.4f}", f"{max(losses):.4f}"]]
        rows[-1] += [f"{lost * full:.3f}"] * bool(full)
    print(table_text(rows))
    by_chance = fmean(fmean(question.losses.values()) for question in questions)
    print(f"\nRandom moves would lose {by_chance:.4f} a move. Returns run from -1 to 1.\n")


def _losses(stages: list[list[tuple[Question, str]]], count: int) -> list[float]:
    """The expected return that an agent gave away in each of `count` questions."""
    lost = [question.losses[move] for question, move in itertools.chain(*stages)]
    return lost + [0.0] * (count - len(lost))


def _mean_loss(losses: list[float]) -> Estimate:
    """A loss lies between 0 and 2, which is all that a single position tells of the mean."""
    value, low, high = mean(losses) if len(losses) > 1 else (losses[0], 0.0, 2.0)
    return Estimate(value, max(low, 0.0), min(high, 2.0))


def _as_json(game: Game, exam: Exam, mistakes: Mistakes, seed: int) -> dict[str, Any]:
    count, agents = len(exam.questions), []
    for name, stages in mistakes.items():
        wrong = [
            {"instance": q.position.instance, "moves": q.position.moves}
            | {"played": move, "best": q.right, "lost": q.losses[move]}
            for q, move in itertools.chain(*stages)
        ]
        rate, low, high = share(len(wrong), count)
        figures = {"share": rate, "low": low, "high": high, "lost": fmean(_losses(stages, count))}
        agents.append({"agent": name, **figures, "mistakes": wrong})
    return {
        "format_version": FORMAT_VERSION,
        "game": game.identity(),
        "seed": seed,
        "positions": count,
        "complete": exam.is_complete,
        "agents": agents,
    }
