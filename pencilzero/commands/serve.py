"""`pencilzero serve`: play in the browser."""

import contextlib
import os
import signal
import socket
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import uvicorn

from pencilzero.agents.resources import Resources
from pencilzero.base.errors import UserError
from pencilzero.commands.thinking import ThinkingSettings
from pencilzero.envs import registry
from pencilzero.play.web.app import create_app
from pencilzero.play.web.guard import is_loopback
from pencilzero.settings.game import GAME_FILE_HELP
from pencilzero.settings.schema import setting

USUAL_FOLDER = "runs"


@dataclass(kw_only=True)
class Settings(ThinkingSettings):
    host: str = setting("127.0.0.1", "0.0.0.0 opens the server to all who can reach this machine")
    port: int = setting(8000, "0 takes any free port", 0, 65535)
    runs: str | None = setting(None, "the folder of runs and ONNX files to offer: ./runs, if any")
    seconds: float = setting(4, "the longest search, at the highest strength", 0.01, 60)
    game_file: str | None = setting(None, GAME_FILE_HELP)


def run(settings: Settings) -> None:
    folder = Path(settings.runs or USUAL_FOLDER).expanduser()
    if settings.runs and not os.path.isdir(folder):  # noqa: PTH112 (never raises)
        raise UserError(f"runs: there is no folder {settings.runs}")
    if settings.game_file:
        registry.load_game_file(settings.game_file)
    shared = not is_loopback(settings.host)
    resources = Resources.checked(settings.cores, settings.megabytes)
    app = create_app(folder, settings.seconds, shared=shared, resources=resources)
    with _listen(settings.host, settings.port) as listener:
        print(f"Play at {_address(settings.host, listener)}  (Ctrl-C stops the server)")
        if shared:
            print("Anyone who can reach this machine can play; there is no password.")
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False)
        with contextlib.suppress(KeyboardInterrupt):
            _Server(config).run([listener])


class _Server(uvicorn.Server):
    """A second Ctrl-C ends the process. uvicorn would cancel its tasks, with a traceback each."""

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        signal.signal(sig, signal.SIG_DFL)
        super().handle_exit(sig, frame)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # a TypeError is a name that cannot be encoded
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UserError(f"cannot listen on host={host} port={port}: {reason}") from None


def _address(host: str, listener: socket.socket) -> str:
    bound, port = listener.getsockname()[:2]
    if bound in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
