"""Every line and mark of a map, a picture or a puzzle is understood, or is named in a refusal."""

import json
import re

import networkx as nx
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pencilzero.base.errors import UserError
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.registry import configure

OPTIONS = {"col": "map", "hackenbush": "picture"}
LISTS = {"Fen": ["Moor", "Heath"], "Moor": ["Heath"], "Heath": ["Wold"]}
GRAPH = nx.Graph(LISTS)
PUZZLE = "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3.."
ROWS = re.findall("." * 9, PUZZLE)
GRID = "\n".join(ROWS)
RULED = "\n".join([*ROWS[:3], "---+---+---", *ROWS[3:6], "---+---+---", *ROWS[6:]])


def make(game, text):
    rules = configure(game, {OPTIONS.get(game, "puzzle"): text})
    if game in ("hackenbush", "naval_battle"):
        rules.setup()  # They finish reading their files here.
    return rules


def graphml(body):
    head = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph>\n<node id="a"/>\n'
    return f"{head}{body}\n</graph></graphml>\n"


SAMPLES = {
    "colons": ("col", "Fen: Moor, Heath\nMoor: Heath\nHeath: Wold"),
    "csv": ("col", "from,to\nFen,Moor\nMoor,Heath\nHeath,Wold"),
    "weights": ("col", "Fen Moor 1.5\nMoor Heath 2.5\nHeath Wold 3.5"),
    "chains": ("col", "Fen -- Moor -- Heath\nHeath -- Wold"),
    "json": ("col", json.dumps(LISTS, indent=1)),
    "yaml": ("col", yaml.safe_dump(LISTS)),
    "edge list": ("col", "\n".join(nx.generate_edgelist(GRAPH))),
    "dimacs": ("col", "p edge 3 2\ne 1 2\ne 2 3"),
    "pajek": ("col", '*Vertices 3\n1 "Fen"\n2 "Moor"\n3 "Wold"\n*Arcs\n1 2\n*Edges\n2 3'),
    "dot": ("col", "graph G {\nFen -- Moor;\nMoor -- Heath -- Wold\n}"),
    "gml": ("col", "\n".join(nx.generate_gml(GRAPH))),
    "graphml": ("col", graphml('<node id="b"/>\n<edge source="a" target="b"/>')),
    "gexf": ("col", re.sub(r"(?s)<meta.*</meta>", "", "\n".join(nx.generate_gexf(GRAPH)))),
    "picture": ("hackenbush", "from,to,colour\nground,stem\nstem,bud,blue\nstem,leaf"),
    "sudokus": ("sudoku", f"{PUZZLE}\n{PUZZLE}"),
    "sudoku": ("sudoku", RULED),
    "houses": ("houses", "A..B\n....\n.AB."),
    "naval": ("naval_battle", "rows: 2 0 1 1\ncols: 2 1 0 1\nfleet: 2 1 1\ngiven:" + "\n...." * 4),
}
# Text in quotes is a name or an attribute, and text beside a whole Sudoku is its name.
FREE_TEXT = r'"[^"\n]*"|\A[\d.]{81}(?=\n)|[\d.]{81}\Z'


@pytest.mark.parametrize("kind", SAMPLES)
@given(data=st.data(), junk=st.sampled_from(["^", "^^", "$`", " ^ ", "\n^$\n"]))
def test_junk_anywhere_is_refused_with_its_line(kind, data, junk):
    game, text = SAMPLES[kind]
    make(game, text + "\n")
    free = set()
    for found in re.finditer(FREE_TEXT, text):
        inside = range(found.start() + 1, found.end())
        free |= set(inside if '"' in found[0] else found.span())
    place = data.draw(st.sampled_from(sorted(set(range(len(text) + 1)) - free)))
    with pytest.raises(UserError) as refusal:
        make(game, text[:place] + junk + text[place:] + "\n")
    named = re.search(r"line (\d+)", str(refusal.value))
    assert named, refusal.value
    # A junk line of its own may cut a line in two, and either half may be what is named.
    first = text.count("\n", 0, place) + 1
    # To YAML the junk may be a plain value, and the fault is then the next line that cannot follow.
    last = first + junk.count("\n") + (3 if kind == "yaml" else 0)
    assert first <= int(named[1]) <= last, refusal.value


@pytest.mark.parametrize(
    ("text", "borders"),
    [
        ('*Vertices 3\n1 a\n2 b\n3 c\n*Edges :1 "road"\n1 2\n*Arcs :2 "rail"\n3 2\n', "ab bc"),
        ("% numbered\n*Vertices 3\n*Arcslist\n*Edges\n1 2\n2 3 1.5 c Red\n", "12 23"),
        ("*Vertices 2\n1 a\n2 b\n*Matrix\n0 1\n1 0\n", "ab"),
        ("*Vertices 2\n0 a\n1 b\n*Edges\n0 1\n", "ab"),
        ("/* a path */ graph { a -- b; b -- c }\n", "ab bc"),
        ('graph { a -- {b, "c"} }\n', "ab ac"),
        ("4\n1 1\n2\n2 2\n1 3\n4 0\n\n3 1\n2\n", "12 23 4"),
        ("0 3 lands id\na 1\nb\nb 2\na c\nc 1\nb\n", "ab bc"),
        ("[[0 1]\n [1 2]]\n", "01 12"),
        (",from,to\n,a,b\n,b,c\n", "ab bc"),
        ("from,to\r\na,b\r\t\nb,c\r\n", "ab bc"),
    ],
)
def test_a_map_is_read_whole(text, borders):
    names, found = make("col", text).layout
    assert set(names) == set(borders.replace(" ", ""))
    assert {"".join(sorted(names[end] for end in pair)) for pair in found} == {
        pair for pair in borders.split() if len(pair) == 2
    }


@pytest.mark.parametrize(
    ("game", "text", "problem"),
    [
        ("col", "from,to\nFen,Moor\n,Wold\n", "line 3: .* repeat its name"),
        ("col", "a\tb\n\tb\tc\n", "line 2: .* repeat its name"),
        ("col", "1 2\n2 3\n7\n", "line 3: '7' stands alone"),
        ("col", "Land,a,b,c\na,,x,\nb,x,,x\nc,,x,\n", "line 3: .* matrix"),
        ("col", "*Vertices 3\n1 a\n*Edges\n", "list all of them, or none"),
        ("col", "Name|FIPS|Neighbor Name|Neighbor FIPS\nFen|1|Moor|2\n", "'FIPS' or 'Neighbor FI"),
        ("col", "from,to,km\nFen,Moor,3\nTotal,,3\n", "line 3: this could be a title"),
        ("hackenbush", "A flower\nfrom,to\n0,1\n", "line 1: .* put # before a title or headings"),
        ("col", "Fen -- Moor --\nWold\n", "line 1: expected a chain"),
        ("col", "Java,C\nC#,Java\n", "line 2: # begins a comment"),
        ("col", 'Marsh:\n{"Fen": ["Moor"]}\n', "cannot be read as JSON: line 1"),
        ("col", '{"a": {"borders": ["b"]}, "b": {"boders": ["c"]}}\n', "'boders' may list"),
        ("col", '{"nodes": ["a", "a", "b"], "links": [[0, 1]]}\n', "a node is there twice"),
        ("col", "Fen:\n- Moor\nFen:\n- Wold\n", "'Fen' is there twice"),
        (
            "col",
            graphml('<node id="b"><graph><node id="c"/></graph></node>'),
            "line 3: 'graph' has",
        ),
        ("col", graphml("</graph><graph>"), "line 3: 'graph' has no place in one flat graph"),
        ("col", graphml('<edge source="a" target="b"/>'), "line 3: no node has the id 'b'"),
        ("col", graphml('<node id="a"/>'), "line 3: this node needs an id of its own"),
        ("col", graphml('<egde source="a" target="a"/>'), "line 3: 'egde' has no place"),
        ("col", "graph [\nnode [ id 1\nisGroup 1 ] ]\n", "line 3: a group"),
        ("col", "*Vertices 2\n*Edges\n1 3\n", "line 3: there is no vertex 3"),
        ("col", "*Vertices 3\n*Edgeslist\n1 2 3\n", "line 3: expected .* pairs"),
        ("col", "*Vertices 2\n1 New York\n", "line 2: expected a vertex"),
        ("col", "*Vertices 2\n1 a\n2 a\n", "the same label"),
        ("sudoku", f"{GRID}\n{ROWS[0]}\n", "line 10: the grid ends after 1"),
        ("sudoku", f"{PUZZLE} {PUZZLE[::-1]}\n", "line 1: .* more than one puzzle"),
        ("sudoku", f"{ROWS[0]} hard\n{GRID}\n", "line 1: this row has words"),
        ("sudoku", RULED.replace("---+---+---", "oops"), "line 4: these words stand within"),
    ],
)
def test_what_would_be_lost_or_invented_is_refused(game, text, problem):
    with pytest.raises(UserError, match=problem):
        make(game, text)


def test_hodokus_placed_digits_are_clues():
    marked = re.sub("([37])", r"+\1", PUZZLE)
    assert list(make("sudoku", f":0000:x:{marked}:::\n").setup()) == list(
        make("sudoku", PUZZLE).setup()
    )


def test_stored_text_is_read_as_it_was_when_a_users_would_be_refused():
    assert make("col", StoredText("Fen: Moor?\n")).layout.names == ("Fen", "Moor?")
    assert len(make("hackenbush", StoredText("0 bud*\n")).all_edges) == 1
    stored = make("sudoku", StoredText(f"{GRID}\n{ROWS[0]}\n"))
    assert list(stored.setup()) == list(make("sudoku", PUZZLE).setup())


LONG = "x" * 140_000
HUGE = {
    "name": ("col", f"a: {LONG}", "line 1: this line has over 20,000"),
    "field": ("col", f"from,to,note\na,b,{LONG}", "line 2: this line has over 20,000"),
    "name in JSON": ("col", json.dumps({"a": [LONG]}), "longer than a name's 48"),
    "name in XML": ("col", graphml(f'<node id="{LONG}"/>'), "longer than a name's 48"),
    "regions": ("col", "".join(f"r{n}: r{n + 1}\n" for n in range(100_000)), "at most 128"),
    "lines": ("col", "".join(f"{n},0\n" for n in range(20_000)), "at most 128"),
    "nodes in XML": ("col", graphml("".join(f'<node id="{n}"/>' for n in range(10**5))), "128"),
    "DOT": ("col", "graph {" + "a -- b;" * 30_000 + "}", "200 kB"),
    "braces": ("col", "graph " + "{" * 40 + "a" + "}" * 40, "braces 6 deep"),
    "lists": ("col", "[" * 5000 + "]" * 5000, "nested too deeply"),
    "objects": ("col", '{"a":' * 700 + "[[1]]" + "}" * 700, "nested too deeply"),
    "YAML": ("col", "a:\n- " + "[" * 100 + "]" * 100, "over 50 deep"),
    "XML": ("col", graphml("<node id='b'>" + "<data>" * 50_000), "cannot be read as GraphML"),
    "node": ("hackenbush", f"0 {LONG}", "100 kB"),
    "rule": ("sudoku", "-" * 140_000 + "1", "line 1: this line has over 20,000"),
    "grid": ("houses", "A" + ("." * 300 + "\n.") * 300 + "A", "at most 20 rows"),
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_file_past_a_limit_gets_a_short_refusal(kind):
    game, text, problem = HUGE[kind]
    with pytest.raises(UserError, match=problem) as refusal:
        make(game, text + "\n")
    assert len(str(refusal.value)) < 300
