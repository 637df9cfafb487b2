"""A Sprouts state in plain Python, and in words."""

from pencilzero.envs import kit
from pencilzero.envs.graphs._sprouts.sheet import NONE, SLOTS, UNDECIDED
from pencilzero.envs.graphs._sprouts.state import SHEET, START, corner_name


class Reading:
    """The sheet for pictures and messages, which should not have to wait for the compiler."""

    def __init__(self, state: kit.Ints) -> None:
        self.across, self.region = map(tuple, state[SHEET:].reshape(2, -1).tolist())
        self.start = int(state[START])
        self.corners = [slot for slot, region in enumerate(self.region) if region != NONE]
        self.spots = range(self.corners[-1] // SLOTS + 1)
        self.placing = self.region.index(UNDECIDED) if UNDECIDED in self.region else NONE

    def ends(self, spot: int) -> list[int]:
        """The slots of a spot's line ends, in order round it."""
        return [end for end in range(SLOTS * spot, SLOTS * (spot + 1)) if self.across[end] != NONE]

    def lives(self, spot: int) -> int:
        return SLOTS - len(self.ends(spot))

    def open_corners(self) -> list[int]:
        return [corner for corner in self.corners if self.lives(corner // SLOTS)]

    def boundary(self, first: int) -> list[int]:
        walk = [first]
        while ends := self.ends(walk[-1] // SLOTS):
            corner = self.across[ends[(walk[-1] % SLOTS + 1) % len(ends)]]
            if corner == first:
                break
            walk.append(corner)
        return walk

    def regions(self) -> dict[int, list[list[int]]]:
        """The boundaries of each region."""
        regions: dict[int, list[list[int]]] = {}
        for corner in self.corners:
            if min(walk := self.boundary(corner)) == corner:
                regions.setdefault(self.region[corner], []).append(walk)
        return regions

    def objection(self, corner: int) -> str | None:
        """Why the mover may not choose a corner, if there is a reason."""
        spot, name = corner // SLOTS, corner_name(corner)
        if self.placing != NONE:
            return None if spot == 0 else "choose a side of the new curve, 1a or 1b"
        if spot not in self.spots:
            return f"there is no spot {spot + 1}"
        if not self.lives(spot):
            return f"spot {spot + 1} has three lines already"
        if corner not in self.corners:
            return f"spot {spot + 1} has only one side, {corner_name(corner - 1)}"
        if self.start == NONE:
            near = {c // SLOTS for c in self.corners if self.region[c] == self.region[corner]}
            return None if sum(map(self.lives, near)) > 1 else f"a curve from {name} could not end"
        if self.region[corner] != self.region[self.start]:
            return f"a curve from {corner_name(self.start)} to {name} would cross a line"
        if spot == self.start // SLOTS and self.lives(spot) == 1:
            return f"a loop would give spot {spot + 1} four lines"
        return None

    def text(self) -> str:
        living = [spot for spot in self.spots if self.lives(spot)]
        lives = "  ".join(f"{spot + 1}:{self.lives(spot)}" for spot in living)
        lines = [f"Lines that each spot can still take:  {lives}"]
        lines += ["Regions, with the sides met along each boundary (* is a full spot):"]
        for region, walks in sorted(self.regions().items()):
            if region != UNDECIDED and any(self.lives(c // SLOTS) for w in walks for c in w):
                lines.append("  " + " ".join(map(self._spell, walks)))
        if self.start != NONE:
            lines.append(f"The curve starts at {corner_name(self.start)}. Where does it end?")
        if self.placing != NONE:
            now, *later = map(self._spell, self.regions()[UNDECIDED])
            lines += [f"Still to be placed: {' '.join(later)}"] if later else []
            lines.append(f"The new curve cuts a region in two. Does {now} lie with 1a or with 1b?")
        return "\n".join(lines)

    def _spell(self, walk: list[int]) -> str:
        return f"({' '.join(corner_name(c) if self.lives(c // SLOTS) else '*' for c in walk)})"
