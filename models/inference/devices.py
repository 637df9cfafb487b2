"""Which device a torch network learns on, and why."""

import functools
import warnings
from typing import NamedTuple

from pencilzero.base.errors import UserError


class Device(NamedTuple):
    kind: str
    reason: str


@functools.cache
def choose_device(wanted: str) -> Device:
    """Take a GPU if it passes a trial: torch also lists cards that it has no kernels for."""
    if wanted == "cpu":
        return Device("cpu", "as asked")
    import torch  # It is slow to load.

    kind = "cuda" if wanted == "auto" else wanted  # MPS has never been tried, so it must be named.
    is_listed = (torch.cuda if kind == "cuda" else torch.backends.mps).is_available()
    problem = _trial(kind) if is_listed else f"torch {torch.__version__} finds no such GPU here"
    if problem is None:
        name = torch.cuda.get_device_name() if kind == "cuda" else "Apple's GPU"
        return Device(kind, f"{name} passed a trial")
    if wanted != "auto":
        raise UserError(f"device={wanted}, but {problem}")
    return Device("cpu", problem if is_listed else "torch finds no CUDA GPU")


def _trial(kind: str) -> str | None:
    """Try a small learning step on a device, and return what went wrong, if anything."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # They say at length what the error says.
            x = torch.ones(2, 2, 3, 3, device=kind, requires_grad=True)
            torch.nn.functional.conv2d(x @ x, x).sum().backward()
            x.sum().item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0]
        return f"torch {torch.__version__} cannot use the {kind} device: {cause}"
    return None
