"""An ordinary die: the names of its faces, and its picture."""

from pencilzero.envs import kit

FACES = "1", "2", "3", "4", "5", "6"
_OPPOSITE_PIPS = (1, -1), (1, 1), (1, 0)


def draw_die(face: int, centre: kit.Point, size: float = 1.0) -> list[kit.Shape]:
    """Return the shapes of a die that shows `face`, which is 0 for a blank one."""
    x, y = centre
    pips = [(sign * dx, sign * dy) for dx, dy in _OPPOSITE_PIPS[: face // 2] for sign in (1, -1)]
    pips += [(0, 0)] * (face % 2)
    return [
        kit.Patch(kit.box(centre, size, size), fill="paper", weight=1.5),
        *(
            kit.Disc((x + 0.26 * size * dx, y + 0.26 * size * dy), 0.08 * size, fill="black")
            for dx, dy in pips
        ),
    ]
