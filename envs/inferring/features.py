"""Split an observation's planes into features that a network reads easily."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_VALUES: Final = 16
_CONTINUOUS: Final = 64
"""A plane with more values than this is a quantity, and none of them is a feature of its own."""


class Feature(NamedTuple):
    """A plane of the observation: where it equals `value`, or its size in units of `value`."""

    plane: int
    value: float
    is_equality: bool
    is_mark: bool
    """Whether it is on or off, and differs between cells, as a kind of piece does."""

    @property
    def name(self) -> str:
        return f"plane {self.plane}" + f" is {self.value:g}" * self.is_equality


def features_of(planes: NDArray[np.float32]) -> list[Feature]:
    """List the features of [positions, planes, cells]. Together they lose nothing of any plane."""
    features = []
    for plane in range(planes.shape[1]):
        seen = planes[:, plane]
        values, counts = np.unique(seen[np.isfinite(seen) & (seen != 0)], return_counts=True)
        is_uniform = bool((seen == seen[:, :1]).all())
        if len(values) <= 1:
            features.append(Feature(plane, float([*values, 1][0]), False, not is_uniform))
            continue
        features.append(Feature(plane, float(np.abs(values).max()), False, False))
        if len(values) <= _CONTINUOUS and not (is_uniform and seen.shape[1] > 1):
            common = np.sort(values[np.argsort(-counts, kind="stable")[:_MOST_VALUES]])
            features += [Feature(plane, float(value), True, not is_uniform) for value in common]
    return features
