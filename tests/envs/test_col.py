import itertools
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.core.picture import Patch, Stroke

COAST = "Viana do Castelo: Braga\nBraga: Vila Real, Porto\nPorto: Vila Real\nAçores:\n"
COAST_BORDERS = "braga/porto braga/viana-do-castelo braga/vila-real porto/vila-real"


def borders_of(game):
    return {frozenset(game.actions[end] for end in pair) for pair in game.rules.layout.borders}


def col_on(graph):
    lines = (f"r{node}: {' '.join(f'r{other}' for other in graph[node])}\n" for node in graph)
    return pz.make("col", map="".join(lines))


def assert_drawn_truly(game):
    """Regions share a side exactly where the map has a border, and no two sides cross."""
    owners = defaultdict(set)
    for shape in game.initial().picture().shapes:
        if isinstance(shape, Patch) and shape.target:
            corners = [(round(x, 8), round(y, 8)) for x, y in shape.points]
            for side in itertools.pairwise([*corners, corners[0]]):
                owners[tuple(sorted(side))].add(shape.target)
    assert set().union(*owners.values()) == set(game.actions)
    assert {frozenset(names) for names in owners.values() if len(names) > 1} == borders_of(game)
    start, stop = (np.array(list(owners)) @ [1, 1j]).T
    turns = [(np.conj(stop - start) * (end[:, None] - start)).imag for end in (start, stop)]
    straddles = turns[0] * turns[1] < -1e-14
    assert not (straddles & straddles.T).any()


def test_portugal_has_18_districts_and_32_borders_and_is_drawn_with_them():
    game = pz.make("col")
    assert (len(game.actions), len(borders_of(game))) == (18, 32)
    assert_drawn_truly(game)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1, max_size=40))
def test_a_planar_map_is_drawn_as_regions(pairs):
    graph = nx.Graph()
    for a, b in pairs:
        graph.add_edge(a, b)
        if a == b or not nx.is_planar(graph):
            graph.remove_edge(a, b)
    assert_drawn_truly(col_on(graph))


def test_a_map_that_is_not_planar_is_drawn_as_a_graph():
    shapes = col_on(nx.complete_graph(5)).initial().picture().shapes
    assert sum(isinstance(shape, Stroke) for shape in shapes) == 10


def test_only_your_own_colour_blocks_a_region():
    state = pz.make("col").initial().play("faro")
    assert "beja" in state.legal_moves()
    with pytest.raises(UserError, match="borders faro, which has your colour"):
        state.play("porto").play("beja")
    with pytest.raises(UserError, match="already coloured"):
        state.play("faro")


def test_the_network_sees_the_borders_and_fits_any_map_of_the_same_size():
    ring, path = col_on(nx.cycle_graph(5)), col_on(nx.path_graph(5))
    assert ring.difference(path.identity()) is None
    assert ring.difference(col_on(nx.path_graph(6)).identity()) is not None
    np.testing.assert_array_equal(
        path.initial().observation()[-5:], nx.to_numpy_array(nx.path_graph(5))
    )


@pytest.mark.parametrize("misere", [False, True])
def test_the_heuristic_counts_moves_in_hand(misere):
    state = pz.make("col", map="hub: a b c\n", misere=misere).initial().play("hub")
    assert (state.heuristic(1) > 0) != misere
    assert state.heuristic(0) == -state.heuristic(1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        COAST,
        COAST.replace(", ", "\t").replace(": ", ":\t").replace("\n", "\t# note\r\n"),
        COAST.replace(",", ";").upper(),
        COAST + "VILA_REAL: brága porto.\n",
        "viana-do-castelo: braga   braga: vila-real porto\nporto: vila-real\naçores:\n",
        "Viana do Castelo: Braga\nBraga: Vila Real Porto\nVila Real: Porto\nAçores:\n",
        'Region,Neighbours\n"Viana do Castelo",Braga\nBraga,"Vila Real, Porto"\n'
        "Porto,Vila Real\n,,\nAçores,,\n",
        "Viana do Castelo - Braga\nBraga -- Vila Real\nBraga - Porto\nPorto - Vila Real\nAçores:\n",
        "Viana do Castelo: [Braga]\nBraga: ['Vila Real', Porto]\nPorto: [Vila Real]\nAçores: []\n",
    ],
)
def test_a_map_reads_the_same_however_it_is_typed(tmp_path, text, encoding):
    (tmp_path / "map.txt").write_bytes(text.encode(encoding))
    game = pz.make("col", map=tmp_path / "map.txt")
    assert game.actions == ["viana-do-castelo", "braga", "vila-real", "porto", "açores"]
    assert borders_of(game) == {frozenset(pair.split("/")) for pair in COAST_BORDERS.split()}
    assert pz.make("col", **game.options).actions == game.actions


def test_names_that_look_like_headings_are_kept():
    assert len(pz.make("col", map="region1: region2\nregion3: region4\n").actions) == 4


def test_a_line_of_moves_may_leave_out_accents():
    start = pz.make("col", map=COAST).initial()
    assert start.play_all("ACORES vila_real") == start.play("Açores").play("vila-real")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a: b\n\nb: B\n", "line 3: 'B' cannot border itself"),
        ("My map\na: b\n", "line 1: expected 'region: its neighbours'"),
        ("a: b\n: c\n", "line 2: one region's name"),
        ("a: b, c\nb: c d\n", "line 2: cannot tell where"),
        ("New York: New Jersey\n", "line 1: cannot tell where"),
        ("a,b\nVila Real\n", "line 2: other lines have commas"),
        ("a: b ?\n", r"line 1: '\?' is not a name"),
        ("a: " + "b" * 60, "line 1: .* longer than"),
        ("".join(f"r{n}:\n" for n in range(200)), "line 129: a map may have at most 128"),
        ("My map,\nregion,neighbour\na,b\n", "line 1: this could be a title or headings"),
        ("region,neighbour,river\na,b,Lima\n", "line 1: there is no use for a column 'river'"),
        (",a,b,c\na,0,1,1\n", "line 1: this looks like a matrix"),
        ("# nothing\n", "is empty"),
    ],
)
def test_a_bad_map_is_refused_with_its_line(tmp_path, text, problem):
    (tmp_path / "map.txt").write_text(text)
    with pytest.raises(UserError, match=f"map.txt.*{problem}"):
        pz.make("col", map=tmp_path / "map.txt")
