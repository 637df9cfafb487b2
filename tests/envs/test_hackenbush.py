import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.core.picture import Stroke

FLOWER = [[0, 1, "green"], [1, 2, "blue"], [1, 2, "red"], [2, 2, "green"]]


@st.composite
def pictures(draw):
    edges, nodes = [], 1
    for _ in range(draw(st.integers(1, 12))):
        edges.append([draw(st.integers(0, nodes - 1)), draw(st.integers(0, nodes))])
        nodes = max(nodes, edges[-1][1] + 1)
    return draw(st.permutations(edges))


def survivors(edges, erased):
    graph = nx.MultiGraph(edge for n, edge in enumerate(edges) if n != erased)
    graph.add_node(0)
    grounded = nx.node_connected_component(graph, 0)
    return {n for n, (start, _) in enumerate(edges) if n != erased and start in grounded}


@given(pictures())
def test_what_loses_the_ground_falls_and_the_network_is_told_so(edges):
    game = pz.make("hackenbush", edges=edges)
    planes = dict(zip(game.encoding.planes, game.initial().observation()))
    for erased, move in enumerate(game.actions):
        left = survivors(edges, erased)
        assert set(game.rules.remaining_edges(game.initial().play(move).array)) == left
        falling = np.expm1(planes["log(1 + edges that fall with it)"][erased])
        assert round(falling) == len(edges) - len(left) - 1


@given(pictures())
def test_a_picture_stands_on_the_ground_and_no_edge_hides_another(edges):
    shapes = pz.make("hackenbush", edges=edges).initial().picture().shapes
    lines = [shape.points for shape in shapes if isinstance(shape, Stroke) and shape.target]
    assert len({frozenset(line) for line in lines}) == len(edges)
    for edge, line in zip(edges, lines, strict=True):
        assert max(y for _, y in line) <= 0
        assert [line[0][1], line[-1][1]].count(0) == edge.count(0)
    nodes = {end for line in lines for end in (line[0], line[-1]) if end[1] < 0}
    assert len(nodes) == max(map(max, edges))
    assert all(math.dist(a, b) > 0.5 for a in nodes for b in nodes - {a})


@pytest.mark.parametrize(
    ("name", "colours"),
    [("green", "green"), ("blue_red", "blue red"), ("hotchpotch", "blue red green")],
)
def test_built_in_pictures_have_20_edges_with_cycles_and_loops(name, colours):
    game = pz.make("hackenbush", picture=name)
    assert len(game.actions) == 20
    assert {edge.colour for edge in game.rules.all_edges} == set(colours.split())
    planes = dict(zip(game.encoding.planes, game.initial().observation()))
    assert planes["lies on a cycle"].sum() > planes["is a loop"].sum() > 0


def test_each_seat_erases_its_own_colour_or_green():
    start = pz.make("hackenbush", edges=FLOWER).initial()
    assert start.legal_moves() == ["1", "2", "4"]
    assert start.play("4").legal_moves() == ["1", "3"]
    assert start.play("1").returns == (1, -1)
    with pytest.raises(UserError, match="red, so it is not yours"):
        start.play("3")


def test_the_heuristic_prefers_edges_that_the_opponent_cannot_bring_down():
    start = pz.make("hackenbush", edges="[[0,1,blue],[1,2,red]]").initial()
    assert start.heuristic(0) == -start.heuristic(1) > 0


def test_an_agent_fits_any_picture_with_as_many_edges():
    flower = pz.make("hackenbush", edges=FLOWER)
    assert flower.difference(pz.make("hackenbush", picture="0 0\n" * 4).identity()) is None
    assert flower.difference(pz.make("hackenbush").identity()) is not None


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n1 2 blue\n1 2 red\n2 2\n",
        "0-7\r\n7-30 B\r\n\r\n7 - 30 r  # twin\r\n30--30\r\n",
        "From;To;Colour\n0;1;\n1.0;2;Blue\n1;2;RED\n2;2;green\n",
        '[[0, 1],\n [1, 2, "blue"],\n [1, 2, "red"],\n [2, 2]]\n',
        "Ground\tTop of stem\ntop of stem\tCálice\tblue\nTOP OF STEM, calice, red\ncálice cálice\n",
        "frame stem\nstem bud: blue\nstem - bud red\nbud -> bud\n",
    ],
)
def test_a_picture_reads_the_same_however_it_is_typed(tmp_path, text):
    (tmp_path / "flower.txt").write_bytes(text.encode("utf-16"))
    game = pz.make("hackenbush", picture=tmp_path / "flower.txt")
    assert list(map(list, game.rules.all_edges)) == FLOWER


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"picture": "0 1\n\n2 3\n"}, "line 3: this edge is not connected"),
        ({"picture": "0 1 pink\n"}, "line 1: the colour must be"),
        ({"picture": "0 1\n1\n"}, "line 2: expected two nodes"),
        ({"picture": "0 1\n1 blue\n"}, "line 2: expected two nodes before"),
        ({"picture": "0 1\n" * 129}, "line 129: a picture has at most 128"),
        ({"picture": "no-such-picture"}, "picture must be green or blue_red"),
        ({"picture": "4 3\n0 1\n1 2\n2 3\n"}, "line 1: .* the numbers of nodes and edges"),
        ({"picture": "0,stem\nstem,bud\n0,bud r\n"}, "line 3: 'bud r' could be one node"),
        ({"picture": "graph { 0 -- 1 }\n"}, "picture is DOT"),
        ({"edges": []}, "edges must list at least one"),
        ({"edges": [0, 1]}, "edges, item 1: expected a list"),
        ({"edges": [[0, 1], [1, -2]]}, "edges, item 2: a node is"),
        ({"edges": [[0, 1.5]]}, "edges, item 1: expected a list"),
        ({"edges": [[0, 1]], "picture": "blue_red"}, "not both"),
    ],
)
def test_a_bad_picture_is_refused(options, problem):
    with pytest.raises(UserError, match=problem):
        pz.make("hackenbush", **options)
