"""The server's routes. It keeps no games: each request names a position by its moves."""

import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pencilzero.agents.base import Agent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.arena.dice import Dice
from pencilzero.base.errors import GameError, UserError
from pencilzero.base.machine import usable_cores
from pencilzero.envs import registry
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.notation import teaching
from pencilzero.play.judging import Judge, explain_losses
from pencilzero.play.web import board, editor, gallery, live, records
from pencilzero.play.web.guard import Guard, Lane
from pencilzero.play.web.players import STRENGTHS, Players
from pencilzero.play.web.questions import Question
from pencilzero.play.web.shelf import trained_agents

Answer = Callable[[Question], dict[str, Any]]

MOST_BYTES = 256 * 2**10
SHORT_BYTES = 8 * 2**10
"""A longer request holds a pasted map or a file, which takes longer to read."""
SEARCHES_A_CORE = 4
BOARDS_AT_ONCE = 32
# Stated here because Windows takes them from its registry, where they are often wrong.
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(
    folder: Path, seconds: float, *, shared: bool = False, resources: Resources = ONE_CORE
) -> Starlette:
    """The site, with the agents in `folder`. No search takes more than `seconds`."""
    players = Players(folder, seconds, resources)
    searches, boards = Lane(SEARCHES_A_CORE * usable_cores()), Lane(BOARDS_AT_ONCE)
    long_texts = Lane(usable_cores())

    def trained_games() -> list[Mapping[str, Any]]:
        return [agent.game for agent in trained_agents(folder)]

    def read(body: bytes) -> Question:
        return Question(body, trained_games if shared else None)

    def post(path: str, answer: Answer, lane: Lane = boards) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await _body(request)
            own = long_texts if lane is boards and len(body) > SHORT_BYTES else lane
            return await own.run(request, lambda: JSONResponse(answer(read(body))))

        return Route(path, endpoint, methods=["POST"])

    def agent_for(question: Question) -> AbstractContextManager[Agent]:
        strength = question.number("strength", 1, STRENGTHS)
        return players.borrow(question.game, question.get("agent", str), strength)

    def games(request: Request) -> Response:
        trained = {game["name"] for game in trained_games()}
        described = map(gallery.describe, gallery.names())
        return JSONResponse([game | {"is_trained": game["name"] in trained} for game in described])

    def move(question: Question) -> dict[str, Any]:
        with agent_for(question) as agent:
            return {"move": agent.choose(question.record().state)}

    @contextmanager
    def judge_for(question: Question) -> Iterator[Judge]:
        with agent_for(question) as agent:
            yield Judge(agent, question.get("agent", str), seconds)

    def analysis(question: Question) -> dict[str, Any]:
        if (record := question.record()).state.is_over:
            raise UserError("the game is over, so there is no move to choose")
        with judge_for(question) as judge:
            return judge.advise(record.state) | {"hint": judge.hint(record)}

    async def live_analysis(request: Request) -> Response:
        def work(tell: live.Tell) -> None:
            with agent_for(question := read(body)) as agent:
                live.follow(agent, question, seconds, shared, tell)

        body = await _body(request)
        return live.LiveResponse(request, searches, work)

    def review(question: Question) -> dict[str, Any]:
        if not (record := question.record()).moves:
            raise UserError("there is no move to review")
        with judge_for(question) as judge:
            before, after = map(judge.outlook, record.states[-2:])
            verdict = judge.review(record.states[-2], record.moves[-1])
            return verdict | {"before": before, "after": after}

    routes = [
        Route("/api/games", games),
        Route("/pictures/{game}.svg", _preview),
        post("/api/agents", lambda question: players.offer(question.game)),
        post("/api/position", _position),
        post("/api/roll", _roll),
        post("/api/refusal", _refusal),
        post("/api/losses", _losses),
        post("/api/sketch", editor.sketch),
        post("/api/open", records.open_record),
        post("/api/save", records.save_record),
        post("/api/move", move, searches),
        post("/api/analysis", analysis, searches),
        Route("/api/live", live_analysis, methods=["POST"]),
        post("/api/review", review, searches),
        *(_file(path) for path in Path(__file__).parent.iterdir() if path.suffix in MEDIA_TYPES),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, shared=shared)],
        exception_handlers=dict.fromkeys(
            [UserError, GameError, HTTPException, ClientDisconnect], _refuse
        ),
    )


async def _body(request: Request) -> bytes:
    # Another site cannot send JSON without asking first, even from an old browser.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "send application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise HTTPException(413, f"a request may hold at most {MOST_BYTES // 2**10} kB")
    return bytes(body)


def _file(path: Path) -> Route:
    """Serve a file from memory, so that the page loads even while every thread is at work."""
    content = path.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=MEDIA_TYPES[path.suffix])

    return Route("/" if path.name == "index.html" else f"/{path.name}", endpoint)


def _position(question: Question) -> dict[str, Any]:
    record = question.record()
    return board.show(record, question.number("shown", 0, sys.maxsize, len(record.moves)))


def _roll(question: Question) -> dict[str, Any]:
    """Roll once, so that each roll can be seen. Those that set a game up are made together."""
    record, seen = question.record(), tuple(map(str, question.get("seen", list, [])))
    dice = Dice(secrets.randbits(64), seen)
    rolled = record.roll(dice)
    while rolled.state.to_move == CHANCE and not record.until_last_choice:
        rolled = rolled.roll(dice)
    return {"moves": rolled.moves[len(record.moves) :]}


def _refusal(question: Question) -> dict[str, Any]:
    clicked = list(map(str, question.get("clicked", list)))
    return {"reason": teaching.why_refused(question.record().state, clicked)}


def _losses(question: Question) -> dict[str, Any]:
    """Explain a loss from the outlooks that the page has gathered, a move at a time."""
    outlooks, mistaken = question.get("outlooks", list), question.get("mistaken", list)
    record = question.record()
    try:
        return {"sentences": list(explain_losses(record, outlooks, mistaken))}
    except (LookupError, TypeError, ValueError, OverflowError):
        raise UserError("outlooks must hold the chances in each position of the game") from None


def _preview(request: Request) -> Response:
    svg = gallery.preview(registry.rules_of(request.path_params["game"]))
    return Response(svg, media_type=MEDIA_TYPES[".svg"])


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error).encode(errors="replace").decode()}, 400)
