import csv
import io
import json

import networkx as nx
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.cli import run_command
from pencilzero.envs.core.options import StoredText
from pencilzero.settings.game import GameSettings

PAIRS = [("Fen", "Moor"), ("Moor", "Heath"), ("Heath", "Fen"), ("Heath", "Wold")]
LISTS = {"Fen": ["Moor", "Heath"], "Moor": ["Heath"], "Heath": ["Wold"], "Wold": []}
NUMBERED = [(1, 2), (2, 3), (3, 1), (3, 4)]


def rows(pattern, pairs=PAIRS):
    return "".join(pattern.format(a, b, n=n) + "\n" for n, (a, b) in enumerate(pairs))


def outline(pairs, islands=()):
    borders = {frozenset(str(end).lower() for end in pair) for pair in pairs}
    return set().union(*borders, islands), borders


def outline_of(game):
    borders = game.rules.layout.borders
    return outline([[game.actions[end] for end in pair] for pair in borders], game.actions)


@pytest.fixture
def read(tmp_path):
    def read(text, name="map.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        game = pz.make("col", map=tmp_path / name)
        assert pz.make("col", **game.options).rules.layout == game.rules.layout
        return outline_of(game)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "County,AdjacentCounty\n" + rows("{},{}"),
        "state;neighbor_state\n" + rows("{};{};;"),
        "u v\n" + rows("{} {}"),
        "Country 1\tCountry 2\n" + rows("{}\t{}"),
        ",source,target\n" + rows("{n},{},{}"),
        "Unnamed: 0,source,target\n" + rows("{n},{},{}"),
        '"","von","nach"\n' + rows('"{n}","{}","{}"'),
        '"from" "to"\n' + rows('"{n}" "{}" "{}"'),
        "id,from,to\n" + rows("{n},{},{}"),
        "Source,Target,Type,Weight\n" + rows("{},{},Undirected,1"),
        "| from | to |\n|---|---|\n" + rows("| {} | {} |"),
        "region,neighbour 1,neighbour 2\nFen,Moor,Heath\nHeath,Moor,Wold\nWold,,\n",
        'region,neighbours\nFen,"Moor, Heath"\nHeath,Moor;Wold\n',
        "region,neighbours\nFen,Moor Heath\nMoor,Heath\nHeath,Wold\nWold,none\n",
        "region,neighbours\nFen,\"['Moor', 'Heath']\"\nHeath,\"['Moor', 'Wold']\"\n",
        rows("{} {} 1{n}.5"),
        rows("{},{},1{n}"),
        rows("{};{};1{n},5"),
        rows("{} {} {{}}"),
        rows("{} {} {{'weight': 4}}"),
        rows("{} borders {}"),
        rows("- {} - {}"),
        "% a comment\n" + rows("{} {}"),
        "Fen Moor Heath\nMoor Heath\nHeath Wold\nWold\n",
        "Wold -- Heath -- Fen -- Moor -- Heath\n",
        "Fen -> Moor, Heath\nHeath -> Moor, Wold\n",
        "Fen - Moor, Moor - Heath; Heath - Fen, Heath - Wold\n",
        "Fen: Moor Heath; Moor: Heath; Heath: Wold;\n",
        "District: Adjacent districts\nFen: Moor, Heath\nHeath: Moor, Wold\n",
        "1. Fen: Moor, Heath\n2. Heath: Moor, and Wold\n3. Wold: (none)\n",
        "Fen: Moor and Heath\nHeath: Moor & Wold\n",
        "* Fen: Moor, Heath\n* Heath: Moor, Wold\n* Wold: -\n",
        json.dumps(LISTS, indent=2),
        json.dumps({"name": "Marsh", "borders": LISTS}),
        json.dumps({"marsh": LISTS}),
        json.dumps(PAIRS),
        json.dumps([[a, b, 2.5] for a, b in PAIRS]),
        json.dumps([{"name": a, "area": 3, "neighbors": b} for a, b in LISTS.items()]),
        json.dumps([{"name": f"{a}land", "iso": a, "borders": b} for a, b in LISTS.items()]),
        json.dumps({a: {"area": 3, "borders": b} for a, b in LISTS.items()}),
        json.dumps([{"from": a, "to": b} for a, b in PAIRS]),
        json.dumps({"regions": list(LISTS), "borders": PAIRS}),
        json.dumps(
            {
                "nodes": [{"name": name} for name in LISTS],
                "links": [{"source": a - 1, "target": b - 1} for a, b in NUMBERED],
            }
        ),
        rows('{{"source": "{}", "target": "{}"}}'),
        f"```json\n// the marsh\n{json.dumps(LISTS, indent=1)}\n```",
        json.dumps([{"region": a, "neighbour": b} for a, b in PAIRS]),
        json.dumps(nx.cytoscape_data(nx.Graph(PAIRS))["elements"]),
        repr(LISTS),
        repr(PAIRS),
        yaml.safe_dump(LISTS),
        yaml.safe_dump([{"name": a, "borders": b} for a, b in LISTS.items()]),
        "/* x */\nstrict graph {\nnode [shape=box]; rankdir=LR\n"
        'Fen:n -- {Moor "Heath"} [color=red]\nsubgraph cluster { Moor -- Heath -- Wold }\n}\n',
        "digraph G {\n"
        + "".join(f'{n} [label="{name}"];\n' for n, name in enumerate(LISTS, 1))
        + rows("{} -> {};", NUMBERED)
        + "}\n",
    ],
)
def test_every_format_gives_the_same_map(read, text):
    assert read(text + "\n") == outline(PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "c four regions\np edge 4 4\n" + rows("e {} {}", NUMBERED),
        "p edge 4 8\n" + rows("e {0} {1}\ne {1} {0}", NUMBERED),
        "p tw 4 4\n" + rows("{} {}", NUMBERED),
        rows("{} {}", NUMBERED),
        rows("{}.0,{}.0", NUMBERED),
        rows("{:e} {:e}", NUMBERED),
        rows("{} {} 0.5", NUMBERED),
        "eins,zwei\n" + rows("{},{}", NUMBERED),
        "from to weight\n" + rows("{} {} 7", NUMBERED),
        "id,from,to\n" + rows("1{n},{},{}", NUMBERED),
        "id,neighbour1,neighbour2\n1,2,3\n3,2,4\n",
        "1 2 3\n2 3\n3 4\n4\n",
    ],
)
def test_regions_may_be_numbers(read, text):
    assert read(text) == outline(NUMBERED)


def as_csv(graph):
    csv.writer(text := io.StringIO()).writerows([("from", "to"), *graph.edges])
    return text.getvalue() + "".join(f"{node},\n" for node in nx.isolates(graph))


@pytest.mark.parametrize(
    "write",
    [
        nx.generate_graphml,
        nx.generate_gexf,
        nx.generate_gml,
        nx.generate_pajek,
        lambda graph: [nx.nx_pydot.to_pydot(graph).to_string()],
        lambda graph: [json.dumps(nx.node_link_data(graph, edges="links"))],
        lambda graph: [json.dumps(nx.adjacency_data(graph))],
        lambda graph: [json.dumps(nx.to_dict_of_lists(graph))],
        lambda graph: [json.dumps(nx.to_dict_of_dicts(graph))],
        lambda graph: [as_csv(graph)],
    ],
)
@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=10))
def test_what_a_library_writes_is_read_back_and_kept(write, pairs):
    names = "Fen", "Moor", "São Brás", "NO", "R 7", "Wold-on-Sea", "Linköping"
    graph = nx.Graph((names[a], names[b]) for a, b in pairs)
    graph.remove_edges_from(nx.selfloop_edges(graph))
    game = pz.make("col", map="\n".join(write(graph)) + "\n")
    moves = nx.relabel_nodes(graph, lambda name: name.replace(" ", "-").lower())
    assert outline_of(game) == outline(moves.edges, moves)
    for kept in game.options["map"], StoredText(game.options["map"]):
        assert pz.make("col", map=kept).rules.layout == game.rules.layout


@pytest.mark.parametrize(
    "text",
    [
        'from,to\n"Fen, Upper",Moor\nMoor,Wold\n',
        'from,to\nMoor,"Fen, Upper"\nMoor,Wold\n',
        '"Fen Upper" Moor\nMoor Wold\n',
        '"Fen, Upper": Moor\nMoor: "Fen, Upper" Wold\n',
        '{"Moor": ["Fen, Upper", "Wold"]}\n',
    ],
)
def test_quotes_hold_a_name_together(read, text):
    assert read(text) == outline([("fen-upper", "moor"), ("moor", "wold")])


def test_regions_may_have_names_like_headings(read):
    pairs = [("state-1", "state-2"), ("fen", "state-2")]
    assert read("State 1: State 2,\nFen: State 2\n") == outline(pairs)
    assert read("State 1,State 2\nFen,State 2\n") == outline(pairs)


def test_a_code_is_not_taken_for_a_heading(read):
    assert read("from,to\nTO,GO\nGO,MG\n") == outline([("to", "go"), ("go", "mg")])


def test_a_files_suffix_settles_that_numbers_are_neighbours(read):
    assert read("1 2 3\n3 2 4\n", "map.adjlist") == outline(NUMBERED)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (rows("{} {} 7", NUMBERED), "line 1: 7 could be a neighbour or a weight"),
        ("4 4\n" + rows("{} {}", NUMBERED), "line 1: .* the numbers of nodes and edges"),
        ("Terra,Vizinho\n" + rows("{},{}"), "line 1: this could be a title or headings"),
        ("The marsh\n" + rows("{} {}"), "line 1: this could be a title"),
        ("Title: Marsh\nFen: Moor\n", "line 1: this could be a title"),
        (rows("{n},{},{}"), "line 1: 0 and 'Fen' may not both be regions"),
        (rows("e {} {}", NUMBERED), "may not both be regions"),
        ("1 Fen\n2 Moor\n#\n1 2\n", "may not both be regions"),
        (rows("{} {} {n}"), "line 1: a weight of 0"),
        ("code,name,border code,border name\nF,Fen,M,Moor\n", "column 'code' or 'border code'"),
        (",Fen,Moor\nFen,,x\nMoor,x,\n", "matrix"),
        ("0 1 1\n1 0 0\n1 0 0\n", "matrix"),
        ("[[0, 1, 1], [1, 0, 0], [1, 0, 0]]", "matrix"),
        ('from,to\nFen,Moor\nWold,"Fen, Upper"\n', "line 3: .* one name or several"),
        ("Fen: Moor 12, Wold 3\nMoor: Wold\n", "line 1: 'Moor 12' may .* have a weight"),
        ("Fen: Moor, Heath and Wold\nHeath: Wold\n", "line 1: 'Heath and Wold' may be several"),
        ("Fen -- Moor [weight=3]\n", "is not a name"),
        ("a-b, b-c, c-d\n", "could be a name or a border"),
        ("Ward #1,Ward #2\n", "line 1: # begins a comment"),
        ("from,to\n", "is empty"),
        (("from,to\n" + rows("{},{}") * 2) * 2, "line 1: this could be a title or headings"),
        ("u v\na b\nb c\n", "line 1: this could be a title or headings"),
        ("Fen: Moor\nBorders:\nMoor: Wold\n", "line 2: this could be a title or headings"),
        ("Map of the marsh:\nFen: Moor\n", "line 1: this could be a title"),
        ("region,neighbours\nFen,Moor Wold\nMoor,Fen\n", "line 2: .* one name or several"),
        ("Fen Moor\nWold\n", "line 2: 'Wold' stands alone"),
        ("p edge 4 9\n" + rows("e {} {}", NUMBERED), "DIMACS: .* promises 9 edges, but it lists 4"),
        ("p edge 2 1\ne 1 3\n", "DIMACS: line 2"),
        ("p edge 999999999 0\n", "at most 128"),
        ("graph { a -- }\n", "cannot be read as DOT"),
        ("graph { a -- A }\n", "'a' and 'A' would be one move"),
        ("<graphml><graph>\n", "cannot be read as GraphML"),
        ("<svg/>\n", "GraphML or GEXF: line 1: 'svg' has no place"),
        ('{"Fen": ["Moor"\n', "cannot be read as JSON: .*line"),
        ('{"Fen": ["Moor"], "Fen": ["Wold"]}', "'Fen' is there twice"),
        ('{"title": "Marsh", "Fen": ["Moor"]}', "what follows 'title'"),
        ('{"type": "FeatureCollection", "features": []}', "shapes"),
        ('[{"name": "Fen", "area": 3}]', "records need"),
        ('{"nodes": ["Fen"], "links": [["Fen", "Moor"]]}', "'Moor', which is not among"),
    ],
)
def test_what_could_be_misread_is_refused_with_the_cause(read, text, problem):
    with pytest.raises(UserError, match=f"map.txt.*{problem}"):
        read(text)


@given(st.lists(st.sampled_from([*'ab12 ,;:"\t\n[]{}-', "from", "to", "--", "id", "nodes"])))
def test_any_text_is_a_map_or_a_users_error(pieces):
    try:
        game = pz.make("col", map="".join(pieces) + "\n")
    except UserError as error:
        assert "\n" not in str(error)
    else:
        kept = pz.make("col", map=StoredText(game.options["map"]))
        assert kept.actions == game.actions == [move for move in game.actions if "," not in move]


def test_a_text_that_our_notation_reads_rightly_is_kept_as_it_is():
    for text in "from,to\n" + rows("{},{}"), json.dumps(LISTS) + "\n":
        assert pz.make("col", map=text).options["map"] == text


def test_a_stored_game_keeps_the_regions_that_it_was_trained_with():
    text = "Fen Moor 2.5\nMoor Wold 4.5\n"
    stored = {"name": "col", "options": {"map": text, "misere": False}}
    assert GameSettings().game(stored).actions == ["fen", "moor", "2.5", "wold", "4.5"]
    assert GameSettings(env={"map": text}).game(stored).actions == ["fen", "moor", "wold"]


def test_a_command_says_once_what_it_found(tmp_path, capsys):
    (file := tmp_path / "map.csv").write_text("from,to\n" + rows("{},{}"))
    run_command(["analyze", "env=col", f"env.map={file}", "agent=minimax:1", "format=json"])
    printed = capsys.readouterr()
    assert printed.err == f"Found 4 regions and 4 borders in {file}.\n"
    assert len(json.loads(printed.out)["top"]) == 4
