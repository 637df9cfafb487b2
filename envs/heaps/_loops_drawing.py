"""Draw a position of Rim or Rayles from its region sizes, with the dots in a row.

The largest region is the open sheet. Each of the others lies inside a loop through one used
dot, and every other used dot has an empty loop. So no loops cross, and all were legal moves.
"""

import math
from collections.abc import Sequence

from pencilzero.envs import kit

_SHEET_HEIGHT = 4.4


def dot_target(size: int, index: int) -> str:
    """Regions of one size are alike, so their dots share targets."""
    return f"dot {index + 1} of {size}"


def draw_regions(sizes: Sequence[int], dots: int) -> kit.Picture:
    sheet = kit.Patch(
        kit.box((dots / 2 - 0.4, 0), dots + 1, _SHEET_HEIGHT), ink="faint", weight=0.6
    )
    picture = kit.Picture([sheet])
    outside, *enclosed = sizes or [0]
    _add_dots(picture, 0, outside)
    x = outside
    for size in enclosed:
        _add_loop(picture, x, size)
        _add_dots(picture, x + 1, size)
        x += size + 1
    for used in range(x, dots):
        _add_loop(picture, used, 0)
    return picture


def _add_dots(picture: kit.Picture, left: int, size: int) -> None:
    for index in range(size):
        picture.add(kit.Disc((left + index, 0), 0.17, fill="black"))
        picture.add(kit.Disc((left + index, 0), 0.42, ink=None, target=dot_target(size, index)))
    if size:
        picture.add(kit.Label((left + (size - 1) / 2, 1.85), str(size), 0.36, ink="faint"))


def _add_loop(picture: kit.Picture, left: int, size: int) -> None:
    """A loop through the dot at `left` and round the next `size`."""
    across, up = (size + 0.6) / 2, min(1.5, 0.45 + 0.25 * size)
    angles = [math.tau * step / 48 for step in range(48)]
    loop = [(left + across * (1 - math.cos(angle)), up * math.sin(angle)) for angle in angles]
    picture.add(
        kit.Patch(loop, ink="blue", weight=1.4), kit.Disc((left, 0), 0.1, ink="blue", fill="blue")
    )
