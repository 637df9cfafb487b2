"""Read maps in the file formats of graph programs, each through the library that knows it."""

import io
import itertools
import re
import threading
from collections.abc import Callable, Mapping
from typing import Any

import networkx as nx

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, split_lines
from pencilzero.envs.graphs._maps.names import Row, key, plain_name
from pencilzero.envs.graphs._maps.notation import MATRIX, MOST_REGIONS, TOO_MANY

_one_dot_file_at_a_time = threading.Lock()


def format_of(text: str) -> str | None:
    """Return the name of the graph format that a text is in, if it is in one."""
    return next((name for name, (sign, _) in _FORMATS.items() if re.search(sign, text)), None)


def read_graph(text: str, whole: Line) -> list[Row] | None:
    """Read a map from a graph format, or return None if the text is in none."""
    if (name := format_of(text)) is None:
        if text.lstrip().startswith("<"):
            raise UserError(f"{whole.origin} is XML, but neither GraphML nor GEXF")
        if text.startswith("%%MatrixMarket"):
            raise whole.error(MATRIX)
        return None
    try:
        graph = _FORMATS[name][1](text)
    except Exception as error:  # Each parser has errors of its own, and lets Python's through.
        cause = " ".join(str(error).split())[:160]
        raise UserError(f"{whole.origin} cannot be read as {name}: {cause}") from None
    return rows_of(graph, whole)


def rows_of(graph: nx.Graph, whole: Line) -> list[Row]:
    """List a graph's nodes and then its edges. Labels name the nodes if no two are the same."""
    names = {node: plain_name(node) for node in graph}
    for attribute in "name", "label":
        given = nx.get_node_attributes(graph, attribute)
        labels = {node: plain_name(given.get(node) or node) for node in graph}
        if given and len(set(map(key, labels.values())) - {""}) == len(graph):
            names = labels
    seen: dict[str, Any] = {}
    for node, name in names.items():
        if (other := seen.setdefault(key(name), node)) != node:
            raise whole.error(f"{other!r} and {node!r} would be one move; rename one")
    for a, b, weight in graph.edges(data="weight"):
        if str(weight) in ("0", "0.0"):
            raise whole.error(f"{a!r} to {b!r} has weight 0; remove the edge or the weight")
    return [Row(whole, [names[node] for node in ends]) for ends in (*zip(graph), *graph.edges())]


def _gml(text: str) -> nx.Graph:
    # Only a multigraph may list a border from both of its sides.
    return nx.parse_gml(re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None)


def _pajek(text: str) -> nx.Graph:
    if section := re.search(r"(?im)^\s*\*(arcs|edges)list", text):
        raise ValueError(f"write {section[0].strip()} as *Edges, a pair on each line")
    return nx.parse_pajek([line.strip() for line in text.split("\n") if line.strip()])


def _edges_with_data(text: str) -> nx.Graph:
    rows = [line.text for line in split_lines(text, "")]
    for row in rows:
        if not re.fullmatch(r"\S+ \S+( \{.*\})?", row):
            raise ValueError(f"expected two names of one word before the braces, not {row!r}")
    return nx.parse_edgelist(rows)


def _dimacs(text: str) -> nx.Graph:
    """No library reads DIMACS, whose lines are `c` and a comment, `p edge 5 6`, or `e 1 2`."""
    graph, promised, listed = nx.Graph(), 0, 0
    for line in split_lines(text, ""):
        kind, *words = line.text.lower().split()
        ends = words[:2] if kind in ("e", "a") else [kind, *words]
        if kind == "p" and not graph:
            regions, promised = map(int, words[-2:])
            if regions > MOST_REGIONS:
                raise ValueError(TOO_MANY)
            graph.add_nodes_from(map(str, range(1, regions + 1)))
        elif len(ends) == 2 and all(end in graph for end in ends):
            graph.add_edge(*ends)
            listed += 1
        elif kind not in ("c", "n"):
            raise ValueError(f"line {line.number} is not an edge between nodes 1 to {len(graph)}")
    # Some files list each edge twice, and some count it twice.
    if promised not in (listed, graph.number_of_edges(), 2 * graph.number_of_edges()):
        raise ValueError(f"its p line promises {promised} edges, but it lists {listed}")
    return graph


def _dot(text: str) -> nx.Graph:
    """NetworkX's own conversion from pydot loses the edges of subgraphs."""
    from pydot.dot_parser import graphparser

    with _one_dot_file_at_a_time:
        found = graphparser.parse_string(text, parse_all=True)
    if len(found) > 1:
        raise ValueError(f"it holds {len(found)} graphs, and a map is one")
    graph = nx.Graph()
    _add_statements(graph, found[0].obj_dict)
    return graph


def _add_statements(graph: nx.Graph, block: Mapping[str, Any]) -> list[str]:
    """Add what stands between a pair of braces, and return the nodes that it mentions."""
    mentioned = []
    groups = [group for kind in ("nodes", "edges", "subgraphs") for group in block[kind].values()]
    for statement in sorted(itertools.chain(*groups), key=lambda each: each["sequence"]):
        if statement["type"] == "edge":
            starts, ends = (_add_end(graph, end) for end in statement["points"])
            graph.add_edges_from((start, end) for start in starts for end in ends)
            mentioned += starts + ends
        elif statement["type"] != "node":
            mentioned += _add_statements(graph, statement)
        elif statement["name"].lower() not in ("node", "edge", "graph"):
            mentioned += _add_end(graph, statement["name"])
            label = statement["attributes"].get("label") or ""
            if label and label != r'"\N"' and not label.startswith("<"):
                graph.nodes[mentioned[-1]]["label"] = re.sub(r"\\[nlr]", " ", label)
    return mentioned


def _add_end(graph: nx.Graph, end: Any) -> list[str]:
    """The end of an edge is a block, or a node's name with perhaps a port after a colon."""
    if not isinstance(end, str):
        return _add_statements(graph, end)
    quoted = re.match(r'"((?:\\.|[^"\\])*)"', end)
    name = quoted[1].replace('\\"', "") if quoted else end.partition(":")[0]
    graph.add_node(name)
    return [name]


# Each format has a pattern that is found in its files alone, and a parser.
_FORMATS: dict[str, tuple[str, Callable[[str], nx.Graph]]] = {
    "GraphML": (r"<graphml\b", lambda text: nx.parse_graphml(text.strip())),
    "GEXF": (r"<gexf\b", lambda text: nx.read_gexf(io.StringIO(text.strip()))),
    "GML": (r"\bgraph\s*\[[^{]*?\bnode\s*\[\s*\w+\s+[\"\d]", _gml),
    "DOT": (r'(?im)^[ \t]*(strict\s+)?(di)?graph\s*("[^"\n]*"|\w+)?\s*\{', _dot),
    "Pajek": (r"(?im)^[ \t]*\*vertices\b", _pajek),
    "DIMACS": (r"(?im)^[ \t]*p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+[ \t]*$", _dimacs),
    "an edge list": (r"(?m)^[ \t]*[^\s:{#]+ [^\s:{]+ \{('.*)?\}[ \t]*$", _edges_with_data),
}
