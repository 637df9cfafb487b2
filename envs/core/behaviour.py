"""Tell one version of a game's rules from another by how it plays, whatever its source says.

Users' files hold these digests, so what goes into one must never change. Nothing in it depends on
NumPy's generators, on the byte order, or on the last bits of a float.
"""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from pencilzero.envs.core.layout import FAILED, OUTCOME

if TYPE_CHECKING:
    from pencilzero.envs.core.game import Game, State

DIGEST = "rules_digest"
"""The key of the digest in a game's identity."""
_GAMES: Final = 200
_POSITIONS: Final = 4000
# Planes are rounded down to 256ths. The offset keeps simple fractions away from the steps.
_STEPS: Final = 256
_OFFSET: Final = 0.3183


def digest_of(game: Game) -> str:
    """Return a hash of the moves, results and planes of some fixed random games.

    It also covers how the network reads the planes, and the move limit, which few games reach.
    """
    encoding, turned = game.encoding, game.encoding.reflection
    declared = [
        game.actions,
        None if game.rules.tie_counter is None else game.longest,
        encoding.spots,
        None if encoding.links is None else np.argwhere(encoding.links),
        encoding.focus and encoding.planes.index(encoding.focus),
        turned and [encoding.planes.index(turned.plane), turned.how, turned.actions],
    ]
    digest = hashlib.sha256(json.dumps(declared, default=lambda a: np.array(a).tolist()).encode())
    for state in itertools.islice(_positions(game), _POSITIONS):
        # A failed puzzle's partial credit is its heuristic, which is free to change.
        numbers: list[Any] = [[min(state.array[OUTCOME], FAILED), len(state.legal_actions)]]
        if not state.is_over:
            planes = np.nan_to_num(state.observation().ravel(), posinf=0, neginf=0)
            numbers += [[state.to_move], state.legal_actions, np.floor(planes * _STEPS + _OFFSET)]
        digest.update(np.concatenate(numbers).astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def without_digest(identity: Mapping[str, Any]) -> dict[str, Any]:
    """Return an identity that matches a game of the same options and shapes, however it plays."""
    return {key: value for key, value in identity.items() if key != DIGEST}


def _positions(game: Game) -> Iterator[State]:
    for number in range(_GAMES):
        yield (state := game.initial())
        for ply in range(game.longest):
            if state.is_over:
                break
            lot = int.from_bytes(hashlib.sha256(b"%d %d" % (number, ply)).digest()[:8], "big")
            action = state.legal_actions[lot % len(state.legal_actions)]
            yield (state := type(state)(game, state.array, action))
