"""Tell one version of a game's rules from another by how it plays, whatever its source says.

Users' files hold these digests, so what goes into one must never change. Nothing in it depends on
NumPy's generators, on the byte order, or on the last bits of a float.
"""

import functools
import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any, Final

import numpy as np

from pencilzero.envs.core.engine import Link, link
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.layout import CHANCE, FAILED, MOVER, OUTCOME, Ints, Mask, verdict
from pencilzero.envs.core.rules import Rules

DIGEST = "rules_digest"
"""The key of the digest in a game's identity."""
_GAMES: Final = 200
_POSITIONS: Final = 4000
# Planes are rounded down to 256ths. The offset keeps simple fractions away from the steps.
_STEPS: Final = 256
_FINE_STEPS: Final = 65_536  # for odds and graded returns
_OFFSET: Final = 0.3183


@functools.lru_cache(maxsize=256)
def digest_of(rules: Rules) -> str:
    """Return a hash of the moves, results and planes of some fixed random games.

    It also covers how the network reads the planes, and the move limit, which few games reach.
    """
    encoding, linked = rules.encoding(), link(rules)
    turned, is_graded = encoding.reflection, rules.is_graded()
    declared = [
        list(rules.actions()),
        None if rules.tie_counter is None else linked.engine.longest,
        encoding.spots,
        None if encoding.links is None else np.argwhere(encoding.links),
        encoding.focus and encoding.planes.index(encoding.focus),
        turned and [encoding.planes.index(turned.plane), turned.how, turned.actions],
    ]
    digest = hashlib.sha256(json.dumps(declared, default=lambda a: np.array(a).tolist()).encode())
    for state, legal in itertools.islice(_positions(rules, linked), _POSITIONS):
        # A failed puzzle's partial credit is its heuristic, which is free to change.
        numbers: list[Any] = [[min(verdict(int(state[OUTCOME])), FAILED), len(legal)]]
        if len(legal):
            planes = np.nan_to_num(linked.observation(state, encoding).ravel(), posinf=0, neginf=0)
            numbers += [[state[MOVER]], legal, np.floor(planes * _STEPS + _OFFSET)]
        if state[MOVER] == CHANCE:
            numbers += [np.floor(linked.chances(state, legal) * _FINE_STEPS + _OFFSET)]
        if is_graded and not len(legal):
            numbers += [np.floor(linked.returns(state) * _FINE_STEPS + _OFFSET)]
        digest.update(np.concatenate(numbers).astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def without_digest(identity: Mapping[str, Any]) -> dict[str, Any]:
    """Return an identity that matches a game of the same options and shapes, however it plays."""
    return {key: value for key, value in identity.items() if key != DIGEST}


def _positions(rules: Rules, linked: Link) -> Iterator[tuple[Ints, Mask]]:
    """Yield each state of the games with its legal actions. The next step overwrites the state."""
    start = np.array(rules.setup(), np.int16)
    for number in range(_GAMES):
        state = start.copy()
        yield state, (legal := linked.play(state, NO_ACTION))
        for ply in range(linked.engine.longest):
            if not len(legal):
                break
            lot = int.from_bytes(hashlib.sha256(b"%d %d" % (number, ply)).digest()[:8], "big")
            yield state, (legal := linked.play(state, legal[lot % len(legal)]))
