"""Hackenbush's built-in pictures.

Each edge is a colour and a Bézier curve, in points x,y with y upwards. Edges whose ends are at
one point meet at a node, and all points with y = 0 are the ground.
"""

import functools

from pencilzero.base.text import split_lines
from pencilzero.envs import kit
from pencilzero.envs.graphs._curves import bezier

_SCENES = {
    "green": """
        green 0,0 0,2.4  # a house
        green 3.4,0 3.4,2.4
        green 0,2.4 3.4,2.4
        green 0,2.4 1.7,4.2
        green 1.7,4.2 2.6,3.25
        green 2.6,3.25 3.4,2.4
        green 2.6,3.25 2.6,4.5  # its chimney, smoke and door
        green 2.6,4.5 1.6,6.4 5.4,5.8 2.6,4.5
        green 1.2,0 1.1,2 2.3,2 2.2,0
        green 5,0 5.6,1.4  # a child
        green 6.2,0 5.6,1.4
        green 5.6,1.4 5.6,2.8
        green 5.6,2.8 4.1,3.4 5.6,5.1 7.1,3.4 5.6,2.8
        green 5.6,2.8 4.6,1.9
        green 5.6,2.8 6.3,2.2 7,2.6
        green 7,2.6 7.5,3.2 6.9,3.8 7.4,4.4  # a balloon
        green 7.4,4.4 5.6,6 7.6,7.2 9.4,5.8 7.4,4.4
        green 8.6,0 8.4,0.7 8.6,1.3  # a tulip
        green 8.6,1.3 7.5,1.7 8.6,2.7
        green 8.6,1.3 9.7,1.7 8.6,2.7
    """,
    "blue_red": """
        blue 0.6,0 1.3,1.7  # a dog
        red 1.7,0 1.3,1.7
        red 3.3,0 3.7,1.7
        blue 4.4,0 3.7,1.7
        blue 1.3,1.7 2.5,0.7 3.7,1.7
        red 1.3,1.7 2.5,2.7 3.7,1.7
        red 1.3,1.7 0.2,2 0.4,3
        blue 3.7,1.7 4.3,2.9
        red 4.3,2.9 4.3,4.5 7.7,2.5 4.3,2.9
        blue 4.3,2.9 3.9,3.9 3.3,3.2
        red 8,0 8,2.2  # an apple tree
        blue 8,2.2 7.5,3.6 6.6,4.6
        blue 8,2.2 8.3,3.4 8.1,4.7
        red 8,2.2 9,2.7 9.8,3.7
        red 6.6,4.6 7.2,5.3 8.1,4.7
        red 6.6,4.6 4.4,4.4 6,6.8 6.6,4.6
        blue 8.1,4.7 7.3,7 10.2,6 8.1,4.7
        blue 9.8,3.7 9.1,1.8 11.6,2.3 9.8,3.7
        red 9.8,3.7 10.1,4.9
        blue 10.4,0 10.2,1.3 11.8,1.3 11.6,0  # a stone
    """,
    "hotchpotch": """
        blue 0.6,0 1.1,2.3  # a windmill
        red 3.8,0 3.3,2.3
        green 1.1,2.3 3.3,2.3
        red 1.1,2.3 2.2,4.6
        blue 3.3,2.3 2.2,4.6
        blue 2.2,4.6 0.8,8.2 -0.9,6.6 2.2,4.6
        red 2.2,4.6 5.3,6.6 3.6,8.2 2.2,4.6
        green 2.2,4.6 4.7,1.8 6,3.9 2.2,4.6
        green 2.2,4.6 -1.6,3.9 -0.3,1.8 2.2,4.6
        green 1.7,0 1.6,1.8 2.8,1.8 2.7,0
        green 6.8,0 6.7,1.3  # a flower
        blue 6.7,1.3 4.6,1.3 5.6,2.9 6.7,1.3
        green 6.7,1.3 7,2.4 6.9,3.6
        red 6.9,3.6 4.8,2.7 4.9,4.9 6.9,3.6
        blue 6.9,3.6 5.7,5.8 8.1,5.8 6.9,3.6
        red 6.9,3.6 8.9,4.9 9,2.7 6.9,3.6
        green 9.4,0 9.4,1.2  # a toadstool
        red 9.4,1.2 8.3,1.2
        blue 9.4,1.2 10.5,1.2
        green 8.3,1.2 8.5,2.6 10.3,2.6 10.5,1.2
    """,
}


@functools.cache
def curves_of(scene: str) -> list[list[kit.Point]]:
    """Each edge's line in the picture."""
    controls = ([map(float, point.split(",")) for point in edge[1:]] for edge in _edges(scene))
    return [bezier([(x, -y) for x, y in points], 24) for points in controls]


def _edges(scene: str) -> list[list[str]]:
    return [line.text.split() for line in split_lines(_SCENES[scene], scene)]


def _as_file(scene: str) -> str:
    def node(point: str) -> str:
        return "ground" if point.endswith(",0") else "at" + point.replace(",", "/")

    return "".join(f"{node(edge[1])} {node(edge[-1])} {edge[0]}\n" for edge in _edges(scene))


PICTURES = {scene: _as_file(scene) for scene in _SCENES}
