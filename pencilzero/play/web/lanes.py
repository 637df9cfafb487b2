"""Queues that keep one kind of request from holding up another."""

from collections.abc import Callable

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

MOST_WAITING = 256


class Lane:
    """Does the work of so many requests at once, each in a thread, while the others wait."""

    def __init__(self, width: int) -> None:
        self._turns, self._threads = CapacityLimiter(width), CapacityLimiter(width)

    async def run(self, request: Request, work: Callable[[], Response]) -> Response:
        """Do a request's work when its turn comes, unless the page has given it up by then."""
        if self._turns.statistics().tasks_waiting >= MOST_WAITING:
            raise HTTPException(503, "The server has too much to do. Try again in a moment.")
        async with self._turns:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await to_thread.run_sync(work, limiter=self._threads)
