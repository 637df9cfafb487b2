"""Dots and Boxes as a network sees it. Convolutions are poor at parity, which decides the game."""

from pencilzero.envs import kit
from pencilzero.envs.square import _chains
from pencilzero.envs.square._chains import BOXES, BOXES_LEFT, LEAD, TAKEN, Tables

# The places are the dots. Each stands for the lines to its east and north, and the box between.
PLANES = (
    *(
        f"{kind} line to the {way}"
        for kind in ("free", "safe", "scoring")
        for way in ("east", "north")
    ),
    *(f"box with {sides} sides" for sides in range(TAKEN)),
    "box in a chain of three or more",
    "length of the box's chain, in eighths",
    "box in a ring",
    "mover's lead, as a share of the boxes left",
    "mover's lead, in eighths",
    "free lines and free boxes add up to an odd number",
    "they do so with the long chains added: the long-chain rule",
    "safe lines and short chains add up to an odd number",
    "boxes in long chains and rings, less what keeping control of them costs, in eighths",
    "boxes on offer, in eighths",
    "all ones",
)
FREE, SAFE, SCORING, SIDES = 0, 2, 4, 6
LONG_CHAIN, CHAIN_LENGTH, RING, LEAD_SHARE, LEAD_SIZE = range(SIDES + TAKEN, SIDES + TAKEN + 5)
ODD, CHAIN_RULE, ODD_TO_WAIT, CONTROL, ON_OFFER, ONES = range(LEAD_SIZE + 1, len(PLANES))
CHAIN_COST, RING_COST = 4, 8  # to decline the last two boxes, or the last four


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    boxes, free, safe = state[BOXES:], 0, 0
    for line in range(len(t.beside)):
        if not state[t.first_line + line]:
            free += 1
            most = 0
            for square in t.beside[line]:
                if square != kit.OFF_BOARD:
                    most = max(most, boxes[square])
            planes[FREE + t.direction[line], t.line_dot[line]] = 1.0
            planes[SAFE + t.direction[line], t.line_dot[line]] = most < 2
            planes[SCORING + t.direction[line], t.line_dot[line]] = most == 3
            safe += most < 2
    long_chains = short_chains = control = 0.0  # each box counts for its share of its chain
    for square, dot in enumerate(t.box_dot):
        if boxes[square] < TAKEN:
            planes[SIDES + boxes[square], dot] = 1.0
        if 2 <= boxes[square] < TAKEN:
            length, is_ring = _chains.measure_chain(state, t, square)
            planes[LONG_CHAIN, dot] = length >= 3
            planes[CHAIN_LENGTH, dot] = min(length / 8, 4.0)
            planes[RING, dot] = is_ring
            if length < 3:
                short_chains += 1 / length
            else:
                long_chains += 0.0 if is_ring else 1 / length
                control += 1 - (RING_COST if is_ring else CHAIN_COST) / length
    lead = state[LEAD] if state[kit.MOVER] == 0 else -state[LEAD]
    kit.fill(planes[LEAD_SHARE], min(max(lead / max(state[BOXES_LEFT], 1), -1.5), 1.5))
    kit.fill(planes[LEAD_SIZE], min(max(lead / 8, -16.0), 16.0))
    kit.fill(planes[ODD], (free + state[BOXES_LEFT]) % 2)
    kit.fill(planes[CHAIN_RULE], (free + state[BOXES_LEFT] + round(long_chains)) % 2)
    kit.fill(planes[ODD_TO_WAIT], (safe + round(short_chains)) % 2)
    kit.fill(planes[CONTROL], min(max(control / 8, -16.0), 16.0))
    kit.fill(planes[ON_OFFER], min(_chains.boxes_on_offer(state, t) / 8, 16.0))
    kit.fill(planes[ONES], 1.0)
