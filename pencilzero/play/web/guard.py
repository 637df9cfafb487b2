"""Protect the server from other web sites, from other names for this machine, and from load."""

import ipaddress
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from anyio import CapacityLimiter, to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

Result = TypeVar("Result")

MOST_WAITING = 256
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Middleware. Unless the server is `shared`, it answers only to loopback's names.

    That stops a site that has pointed its own name at 127.0.0.1 to pass for our page.
    """

    def __init__(self, app: ASGIApp, shared: bool) -> None:
        self.app = app
        self.shared = shared

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        app = PlainTextResponse(refusal, 403) if refusal else self.app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self.shared and not is_loopback(_name_in(host)):
            return "this server answers only as localhost; start it with host= to share it"
        # A link to a position may be followed from anywhere: it asks only for the page itself.
        is_link = scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        is_own_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        is_own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if not (is_own_origin and (is_own_site or is_link)):
            return "this server does not take requests from other sites"
        return None


class Lane:
    """A queue that keeps one kind of request from holding up another.

    It does the work of `width` requests at once, each in a thread, while the others wait.
    """

    def __init__(self, width: int) -> None:
        self._turns, self._threads = CapacityLimiter(width), CapacityLimiter(width)

    async def run(self, request: Request, work: Callable[[], Result]) -> Result:
        """Do a request's work when its turn comes, unless the page has given it up by then."""
        if self._turns.statistics().tasks_waiting >= MOST_WAITING:
            raise HTTPException(503, "The server has too much to do. Try again in a moment.")
        async with self._turns:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await to_thread.run_sync(work, limiter=self._threads)


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
