"""Analysis that the page is sent as it changes, a line of JSON at a time."""

import json
import time
from collections.abc import Callable
from typing import Any

import anyio
from anyio import from_thread
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from pencilzero.agents.base import Agent
from pencilzero.base.errors import GameError, UserError
from pencilzero.envs.core.layout import CHANCE
from pencilzero.play.judging import Judge, advice_of
from pencilzero.play.web.guard import Lane
from pencilzero.play.web.questions import Question
from pencilzero.solvers.solve import is_puzzle

Tell = Callable[[dict[str, Any] | None], bool]
"""Sends the page any news, and returns whether it is still listening."""

_NEWS_SECONDS = 0.2
_PATIENCE_SECONDS = 10
"""A reader that takes nothing for this long is given up, or it would keep its place in the lane."""
_HEADERS = [(b"content-type", b"application/x-ndjson")]


def follow(agent: Agent, question: Question, longest: float, is_shared: bool, tell: Tell) -> None:
    """Tell of a search as it runs, until its time is up or nobody listens.

    A first look takes the agent's own time, and a further one the `longest` that is allowed.
    """
    state, name = question.record().state, question.get("agent", str)
    if state.is_over:
        raise UserError("the game is over, so there is no move to choose")

    def news(advice: dict[str, Any], is_final: bool, may_go_on: bool) -> dict[str, Any]:
        return advice | {"is_final": is_final, "may_go_on": may_go_on, "is_shared": is_shared}

    if state.to_move == CHANCE or is_puzzle(state.game):  # These take more than one search.
        tell(news(Judge(agent, name, longest).advise(state), True, False))
        return
    seconds = agent.seconds and (
        longest if question.get("is_further", bool, False) else agent.seconds
    )
    began = time.perf_counter()
    with agent.think(state, seconds) as thinking:
        while not thinking.wait(_NEWS_SECONDS):
            found = thinking.latest
            advice = None if found is None else advice_of(state, found, name)
            if not tell(advice and news(advice, False, bool(seconds))):
                return
        found = thinking.result()
    # A search that has ended well before its time has reached its depth or its count.
    was_cut_short = seconds is not None and time.perf_counter() - began > seconds / 2
    tell(news(advice_of(state, found, name), True, was_cut_short and not found.is_proved))


class LiveResponse(Response):
    """A response whose lines come from work in a lane. An early error is an ordinary refusal."""

    def __init__(self, request: Request, lane: Lane, work: Callable[[Tell], None]) -> None:
        super().__init__()
        self._request, self._lane, self._work = request, lane, work
        self._has_begun = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def tell(news: dict[str, Any] | None) -> bool:
            with anyio.move_on_after(_PATIENCE_SECONDS):
                for message in self._messages(news) if news else ():
                    await send(message)
                return not await self._request.is_disconnected()
            return False

        try:
            await self._lane.run(
                self._request, lambda: self._work(lambda news: from_thread.run(tell, news))
            )
        except (UserError, GameError) as error:
            if not self._has_begun:
                raise
            await tell({"error": str(error)})
        for message in self._messages(None):
            await send(message)

    def _messages(self, news: dict[str, Any] | None) -> list[Message]:
        """Return the messages that send a line, or for None those that end the response."""
        start = {"type": "http.response.start", "status": 200, "headers": list(_HEADERS)}
        line = f"{json.dumps(news)}\n".encode() if news else b""
        body = {"type": "http.response.body", "body": line, "more_body": bool(news)}
        has_begun, self._has_begun = self._has_begun, True
        return [body] if has_begun else [start, body]
