"""Read maps in the file formats of graph programs, each through the library that knows it."""

import io
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import networkx as nx

from pencilzero.base.text import Line, split_lines
from pencilzero.envs.core import UserError
from pencilzero.envs.graphs._maps.file import MOST_REGIONS, Entry
from pencilzero.envs.graphs._maps.rows import key, plain_name

_DOT_DEFAULTS = "node", "edge", "graph"
_one_dot_file_at_a_time = threading.Lock()


class Format(NamedTuple):
    name: str
    sign: str
    """A pattern that is found in files of this format alone."""
    parse: Callable[[str], nx.Graph]


def format_of(text: str) -> Format | None:
    return next((known for known in _FORMATS if re.search(known.sign, text)), None)


def read_graph(text: str, origin: str, known: Format) -> list[Entry]:
    try:
        graph = known.parse(text)
    except Exception as error:  # Each parser has errors of its own, and lets Python's through.
        cause = " ".join(str(error).split())[:160]
        raise UserError(f"{origin} cannot be read as {known.name}: {cause}") from None
    return entries_of(graph, origin)


def entries_of(graph: nx.Graph, origin: str) -> list[Entry]:
    """A region is named by its node's label, if each node has one of its own."""
    names = {node: plain_name(node) for node in graph}
    for attribute in "name", "label":
        labels = {
            node: plain_name(data.get(attribute) or node) for node, data in graph.nodes.items()
        }
        if len(set(map(key, labels.values()))) == len(graph) and all(labels.values()):
            names = labels if any(attribute in data for data in graph.nodes.values()) else names
    seen: dict[str, Any] = {}
    for node, name in names.items():
        if (other := seen.setdefault(key(name), node)) != node:
            raise UserError(f"{origin}: {other!r} and {node!r} would be one move; rename one")
    for a, b, weight in graph.edges(data="weight"):
        if str(weight) in ("0", "0.0"):
            raise UserError(f"{origin}: {a!r} to {b!r} has weight 0; remove the edge or the weight")
    whole = Line(origin, 0, "")
    regions = [Entry(whole, name, []) for name in names.values()]
    return regions + [Entry(whole, names[a], [names[b]]) for a, b in graph.edges()]


def _graphml(text: str) -> nx.Graph:
    return nx.parse_graphml(text.strip())


def _gexf(text: str) -> nx.Graph:
    return nx.read_gexf(io.StringIO(text.strip()))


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
                raise ValueError(f"a map may have at most {MOST_REGIONS} regions, not {regions}")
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
    for statement in sorted(_statements(block), key=lambda each: each["sequence"]):
        if statement["type"] == "edge":
            starts, ends = (_add_end(graph, end) for end in statement["points"])
            graph.add_edges_from((start, end) for start in starts for end in ends)
            mentioned += starts + ends
        elif statement["type"] != "node":
            mentioned += _add_statements(graph, statement)
        elif statement["name"].lower() not in _DOT_DEFAULTS:
            mentioned += _add_end(graph, statement["name"])
            label = statement["attributes"].get("label") or ""
            if label and label != r'"\N"' and not label.startswith("<"):
                graph.nodes[mentioned[-1]]["label"] = re.sub(r"\\[nlr]", " ", label)
    return mentioned


def _statements(block: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for kind in "nodes", "edges", "subgraphs":
        groups: Iterable[Any] = block[kind].values()
        yield from (statement for group in groups for statement in group)


def _add_end(graph: nx.Graph, end: Any) -> list[str]:
    """The end of an edge is a block, or a node's name with perhaps a port after a colon."""
    if not isinstance(end, str):
        return _add_statements(graph, end)
    quoted = re.match(r'"((?:\\.|[^"\\])*)"', end)
    name = quoted[1].replace('\\"', "") if quoted else end.partition(":")[0]
    graph.add_node(name)
    return [name]


_FORMATS = (
    Format("GraphML", r"<graphml\b", _graphml),
    Format("GEXF", r"<gexf\b", _gexf),
    Format("GML", r"\bgraph\s*\[[^{]*?\bnode\s*\[\s*\w+\s+[\"\d]", _gml),
    Format("DOT", r'(?im)^[ \t]*(strict\s+)?(di)?graph\s*("[^"\n]*"|\w+)?\s*\{', _dot),
    Format("Pajek", r"(?im)^[ \t]*\*vertices\b", _pajek),
    Format("DIMACS", r"(?im)^[ \t]*p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+[ \t]*$", _dimacs),
    Format("an edge list", r"(?m)^[ \t]*[^\s:{#]+ [^\s:{]+ \{('.*)?\}[ \t]*$", _edges_with_data),
)
