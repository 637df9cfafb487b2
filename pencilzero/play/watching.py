"""Watch an agent think in the terminal. Ctrl-C ends the search, and keeps what it has found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.expectation import Roll, rolls_of
from pencilzero.envs.core.game import State

_FRAME_SECONDS = 0.2
_SHARES_OF_PASSES = 0.01, 0.09, 0.9
"""A roll's outcomes are searched one after another, so quick passes give something to show."""
_LEAST_PASS_SECONDS = 0.1


def watch_moves(agent: Agent, state: State, describe: Callable[[Analysis], str]) -> Analysis:
    """Analyse a position, and show the analysis as it changes. The agent is closed afterwards."""
    thinking = agent.think(state)
    try:
        with _display() as show:
            while not thinking.wait(_FRAME_SECONDS):
                if latest := thinking.latest:
                    show(describe(latest))
    except KeyboardInterrupt:
        if thinking.latest is None:  # There is nothing to keep, and the agent may be slow to stop.
            raise
    try:
        return thinking.stop()
    finally:
        agent.close()


def watch_rolls(agent: Agent, state: State, describe: Callable[[list[Roll]], str]) -> list[Roll]:
    """Do as `watch_moves` does, for the outcomes of a position where dice are next."""
    seconds, rolls = agent.seconds, None
    *quick, last = [seconds and share * seconds for share in _SHARES_OF_PASSES]
    passes = [each for each in quick if each and each >= _LEAST_PASS_SECONDS]
    try:
        with _display() as show:
            for agent.seconds in [*passes, last if passes else seconds]:
                show(describe(rolls := rolls_of(agent, state)))
    except KeyboardInterrupt:
        if rolls is None:
            raise
    finally:
        agent.close()
    assert rolls is not None
    return rolls


@contextmanager
def _display() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a text until the next. Only a terminal gets any."""
    console = Console(stderr=True)
    if not console.is_interactive:
        yield lambda _: None
        return
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        yield lambda text: live.update(
            Text(f"{text}\nCtrl-C stops the search.", no_wrap=True, overflow="crop"), refresh=True
        )
