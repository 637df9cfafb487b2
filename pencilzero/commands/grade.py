"""`pencilzero grade`: the share of an agent's moves that perfect play would not make."""

import contextlib
import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pencilzero.agents.loading import agent, parse_agent, stored_game
from pencilzero.base.outputs import Output, json_with, write_outputs
from pencilzero.envs.core.game import Game
from pencilzero.reports.intervals import share
from pencilzero.reports.terminal import table_text
from pencilzero.settings.game import InstanceSettings
from pencilzero.settings.schema import REQUIRED, seed_setting, setting
from pencilzero.solvers.sampling import Exam, Question, mistakes_of, set_exam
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


@dataclass(frozen=True)
class Paper:
    """An agent's mistakes, stage by stage: each is a question and the move that it chose."""

    agent: str
    mistakes: list[list[tuple[Question, str]]]


def run(settings: Settings) -> None:
    path = Path(settings.out).expanduser() if settings.out else None
    out = Output(path, "a report of grade", _is_report) if path else None
    game = settings.game(stored_game(settings.agent))
    solver = Solver(game, seconds=settings.seconds, nodes=settings.nodes)
    with contextlib.ExitStack() as stack:
        # Loaded first, so that an agent that does not fit is refused before the long part.
        agents = {
            name: stack.enter_context(contextlib.closing(agent(name, game, settings.seed)))
            for name in _entrants(settings.agent)
        }
        exam = set_exam(solver, settings.positions, settings.seed, settings.seconds)
        papers = [
            Paper(name, [mistakes_of(player.choose_many, stage.questions) for stage in exam.stages])
            for name, player in agents.items()
        ]
    _print_report(game, exam, papers)
    if out:
        record = _record(game, exam, papers, settings.seed)
        write_outputs({out: json.dumps(record, indent=1) + "\n"})


def _entrants(description: str) -> list[str]:
    """The agent, after its network alone if it has one."""
    spec = parse_agent(description)
    if not spec.has_network or spec.effort.amount == 0:
        return [description]
    return [f"{spec.source or spec.kind}@0", description]


def _chance(questions: list[Question]) -> float:
    """The share of mistakes to expect of uniformly random moves."""
    return statistics.fmean(
        1 - len(question.right) / len(question.position.state.legal_actions)
        for question in questions
    )


def _print_report(game: Game, exam: Exam, papers: list[Paper]) -> None:
    questions = exam.questions
    count, solved = len(questions), sum(stage.tally["solved"] for stage in exam.stages)
    source = f"all {solved:,} of the game" if exam.is_complete else f"{solved:,} solved"
    print(f"{game}: {count:,} positions in which a mistake is possible, of {source}.\n")
    rows = [["Agent", "Mistakes", "Share", "95% interval"]]
    for paper in papers:
        wrong = sum(map(len, paper.mistakes))
        rate = share(wrong, count)
        rows += [
            [paper.agent, f"{wrong:,}", f"{rate.value:.1%}", f"{rate.low:.1%} to {rate.high:.1%}"]
        ]
    print(table_text(rows))
    print(f"\nRandom moves would be mistakes {_chance(questions):.1%} of the time.\n")
    rows = [["Moves played", "Positions", "Too large", *(paper.agent for paper in papers)]]
    for stage, *mistakes in zip(exam.stages, *(paper.mistakes for paper in papers)):
        asked = len(stage.questions)
        rates = [f"{len(wrong) / asked:.1%}" if asked else "-" for wrong in mistakes]
        first, last = stage.played[0], stage.played[-1]
        played = f"{first} to {last}" if last > first else str(first)
        rows += [[played, f"{asked:,}", f"{stage.tally['too large']:,}", *rates]]
    print(table_text(rows))
    if any(stage.tally["too large"] for stage in exam.stages):
        print("\nPositions that were too large are left out; nodes= reaches more of them.")
    if exam.is_cut_short:
        print("\nSampling ran out of time; seconds= allows more.")


def _record(game: Game, exam: Exam, papers: list[Paper], seed: int) -> dict[str, Any]:
    count = len(exam.questions)
    agents = []
    for paper in papers:
        mistakes = [
            {
                "instance": q.position.instance,
                "moves": q.position.moves,
                "played": m,
                "best": q.right,
            }
            for stage in paper.mistakes
            for q, m in stage
        ]
        rate, low, high = share(len(mistakes), count)
        agents += [
            {"agent": paper.agent, "share": rate, "low": low, "high": high, "mistakes": mistakes}
        ]
    return {
        "format_version": FORMAT_VERSION,
        "game": game.identity(),
        "seed": seed,
        "positions": count,
        "complete": exam.is_complete,
        "agents": agents,
    }
