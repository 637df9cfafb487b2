"""Join a Ray cluster, or start one that stays on this machine's loopback."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import ray
from ray._private import node, ray_constants, worker

from pencilzero.base.errors import UserError
from pencilzero.training.settings import LOCAL

_PATIENCE_SECONDS = 5
_OBJECT_STORE_BYTES = 256 * 2**20


@contextmanager
def connected(address: str, local_cpus: int) -> Iterator[None]:
    if ray.is_initialized():
        raise UserError("this process already uses Ray; call ray.shutdown() before training")
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        # A lost node would print pages of Ray's logs. The pool says it in a line.
        stack.enter_context(mock.patch.object(worker, "_worker_logs_enabled", False))
        if address == LOCAL:
            stack.enter_context(loopback_only())
            size = {"num_cpus": local_cpus, "object_store_memory": _OBJECT_STORE_BYTES}
            options: dict[str, Any] = {**size, "num_gpus": 0, "include_dashboard": False}
        else:
            _require_listener(address)
            options = {}
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (OSError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise UserError(f"cluster.address={address}: {cause}") from None
        yield


@contextmanager
def loopback_only() -> Iterator[None]:
    """Ray that is started in here neither listens nor calls beyond this machine.

    Left alone, it replaces 127.0.0.1 with an outward address, unless clusters are switched off.
    And its API server asks the clouds' metadata services where it runs, even with the dashboard
    and usage statistics off. No setting stops that, so the server is never started.
    """
    with (
        mock.patch.dict(os.environ, {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        mock.patch.object(node.Node, "start_api_server"),
    ):
        yield


def _require_listener(address: str) -> None:
    """Refuse an address that does not answer, which Ray would go on trying for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _PATIENCE_SECONDS).close()
    except (OSError, OverflowError) as error:
        remedy = "run `ray start --head` there"
        if not ray_constants.ENABLE_RAY_CLUSTER:
            # That is the default on Windows and macOS, and it keeps a head on loopback.
            remedy = f"set {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR}=1, then {remedy}"
        raise UserError(f"cluster.address={address} does not answer ({error}); {remedy}") from None
