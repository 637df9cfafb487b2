"""What holds a Hackenbush picture up: the paths from each node down to the ground."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.graphs._hackenbush.file import COLOURS, GROUND, Edge

ADRIFT = -1
ANY_COLOUR = -1


class Graph(NamedTuple):
    ends: kit.Table  # [edges, 2]
    colours: kit.Table
    first: kit.Table  # [nodes + 1]: where each node's edges begin in `incident`
    incident: kit.Table


class Forest(NamedTuple):
    """Shortest paths to the ground, by node."""

    height: kit.Mask  # or ADRIFT
    stem: kit.Mask  # the first edge on the way down


def graph_of(edges: tuple[Edge, ...]) -> Graph:
    ends = np.array([edge[:2] for edge in edges])
    colours = np.array([COLOURS.index(edge.colour) for edge in edges])
    first = np.cumsum([0, *np.bincount(ends.ravel())])
    return Graph(ends, colours, first, np.argsort(ends.ravel(), kind="stable") // 2)


@kit.compiled
def across(graph: Graph, edge: int, node: int) -> int:
    return graph.ends[edge, 0] + graph.ends[edge, 1] - node


@kit.compiled
def climb(standing: kit.Ints, graph: Graph, colour: int) -> Forest:
    """Search upwards from the ground, along the standing edges of one colour or of any."""
    nodes = len(graph.first) - 1
    scratch = np.empty((3, nodes), np.int32)
    height, stem, queue = scratch[0], scratch[1], scratch[2]
    for node in range(nodes):
        height[node] = stem[node] = ADRIFT
    height[GROUND], queue[0] = 0, GROUND
    done, found = 0, 1
    while done < found:
        node = queue[done]
        done += 1
        for index in range(graph.first[node], graph.first[node + 1]):
            edge = graph.incident[index]
            above = across(graph, edge, node)
            usable = standing[edge] and (colour == ANY_COLOUR or graph.colours[edge] == colour)
            if usable and height[above] == ADRIFT:
                height[above], stem[above], queue[found] = height[node] + 1, edge, above
                found += 1
    return Forest(height, stem)


@kit.compiled
def lower_end(graph: Graph, forest: Forest, edge: int) -> int:
    a, b = graph.ends[edge, 0], graph.ends[edge, 1]
    return a if forest.height[a] <= forest.height[b] else b


@kit.compiled
def find_cycles(standing: kit.Ints, graph: Graph, forest: Forest) -> kit.Mask:
    """Which edges lie on a cycle. Each edge outside the forest closes one."""
    on_cycle = np.zeros(len(standing), np.int32)
    for edge in range(len(standing)):
        a, b = graph.ends[edge, 0], graph.ends[edge, 1]
        if standing[edge] and forest.stem[a] != edge and forest.stem[b] != edge:
            on_cycle[edge] = True
            while a != b:
                if forest.height[a] < forest.height[b]:
                    a, b = b, a
                on_cycle[forest.stem[a]] = True
                a = across(graph, forest.stem[a], a)
    return on_cycle
