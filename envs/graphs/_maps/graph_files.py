"""Read maps in the file formats of graph programs, each through the library that knows it."""

import contextlib
import io
import itertools
import re
import threading
from collections.abc import Mapping
from typing import Any
from xml.parsers import expat

import networkx as nx

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, check_length, split_lines
from pencilzero.envs.graphs._maps.names import STRAY_MARK, key, plain_name
from pencilzero.envs.graphs._maps.notation import MOST_REGIONS, TOO_MANY

Lists = list[list[str]]
"""Lists of names, in each of which the first is a region that borders the rest."""

LARGEST_DOT = 200_000
DEEPEST_DOT = 6

# What may stand in the elements that give a graph its shape. Any other holds only attributes.
_XML_CHILDREN = {
    "": "graphml|gexf",
    "graphml": "graph|key|desc|data",
    "gexf": "graph|meta",
    "graph": "nodes?|edges?|desc|data|attributes",
    "nodes": "node",
    "edges": "edge",
    "node": r"(?!(graph|nodes?|edges?|locator)$)\w+",
    "edge": r"(?!(graph|nodes?|edges?)$)\w+",
}
_PAJEK_HEADING = (
    r"\*(network( .*)?|vertices (?P<size>\d+)( \d+)?"
    r'|((edges|arcs)(list)?|matrix)( ?:\d+( ("[^"]*"|\w+))?)?)'
)
_PAJEK_LINES = {
    "*vertices": (r'(\d+)(?: "[^"]*"(?: [-.\w].*)?| [^ "]+(?: [-.\d].*)?)?', 'a vertex: 1 "Ash"'),
    "*edges": (r"(\d+) (\d+)(?: [-+.\deE]+)?(?: [A-Za-z]\w* .*)?", "an edge such as 1 2"),
    "*matrix": (r"\d+(?: \d+)*", "a row of whole numbers"),
}
_DOT_BRACES = r'"(?:\\.|[^"\\])*+"?|//.*|(?m:^#.*)|(?s:/\*.*?(?:\*/|$))|[{}]'
_DOT_GROUP = r'\{(?:\s*+(?:\w++|"[^"\n]*")\s*+,)++\s*+(?:\w++|"[^"\n]*")\s*+\}'
_one_dot_file_at_a_time = threading.Lock()


def lists_of(graph: nx.Graph) -> Lists:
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
            raise UserError(f"{other!r} and {node!r} would be one move; rename one")
    for a, b, weight in graph.edges(data="weight"):
        if str(weight) in ("0", "0.0"):
            raise UserError(f"{a!r} to {b!r} has weight 0; remove the edge or the weight")
    return [[names[node] for node in ends] for ends in (*zip(graph), *graph.edges())]


def _refusal(number: int, problem: str) -> UserError:
    return UserError(f"line {number}: {problem}")


def read_xml(text: str) -> Lists:
    """Refuse what NetworkX would lose or invent in GraphML or GEXF, and then let it parse."""
    parser, blank_lines = expat.ParserCreate(), text[: text.index("<")].count("\n")
    path = [""]
    tags: set[str] = set()
    nodes: set[str] = set()
    ends: dict[str | None, int] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        number, parent = blank_lines + parser.CurrentLineNumber, path[-1]
        path.append(tag)
        if parent not in _XML_CHILDREN or (parent and re.fullmatch(r"\w+:\w+", tag)):
            return
        is_repeated = tag in ("graph", "nodes", "edges") and tag in tags
        if is_repeated or not re.fullmatch(_XML_CHILDREN[parent], tag):
            raise _refusal(number, f"{tag!r} has no place in one flat graph; ungroup or remove it")
        tags.add(tag)
        if tag == "node":
            if "id" not in attributes or attributes["id"] in nodes:
                raise _refusal(number, "this node needs an id of its own; give it one")
            nodes.add(attributes["id"])
        for end in ("source", "target") if tag == "edge" else ():
            ends.setdefault(attributes.get(end), number)

    def characters(data: str) -> None:
        if data.strip() and path[-1] in _XML_CHILDREN:
            start(f"the text {data.strip()[:20]}", {})

    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler = lambda tag: path.pop()
    parser.Parse(text := text.strip(), True)
    for end in itertools.filterfalse(nodes.__contains__, ends):
        raise _refusal(ends[end], f"no node has the id {end!r}; add one")
    if len(nodes) > MOST_REGIONS:
        raise UserError(TOO_MANY)
    return lists_of(nx.read_gexf(io.StringIO(text)) if "gexf" in tags else nx.parse_graphml(text))


def read_gml(text: str) -> Lists:
    if group := re.search(r"\bisGroup\s+1", text):
        line = text.count("\n", 0, group.start()) + 1
        raise _refusal(line, "a group of nodes would become a region; ungroup it")
    # Only a multigraph may list a border from both of its sides.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    return lists_of(nx.parse_gml(text, label=None))


def read_pajek(text: str) -> Lists:
    """Check each line, and join the sections of edges, since NetworkX reads only one."""
    section, size = "", 0
    vertices: dict[str, str] = {}
    borders: dict[str, list[str]] = {"*edges": [], "*matrix": []}
    for number, spaced in enumerate(text.split("\n"), 1):
        check_length(Line("the file", number, line := " ".join(spaced.split()), spaced))
        if heading := re.fullmatch(_PAJEK_HEADING, line.lower()):
            section = heading[0].split()[0].replace("arcs", "edges")
            if (size := size + int(heading["size"] or 0)) > MOST_REGIONS:
                raise _refusal(number, TOO_MANY)
        elif line and line[0] not in "%#":
            pattern, form = _PAJEK_LINES.get(section, ("(?!)", "*Vertices, or pairs under *Edges"))
            if not (found := re.fullmatch(pattern, line)):
                raise _refusal(number, f"expected {form}; correct the line, or put % before it")
            if section == "*vertices":
                if found[1] in vertices or len(vertices) == size:
                    raise _refusal(number, "this vertex is one too many; remove it")
                vertices[found[1]] = line if " " in line else f"{line} {line}"
                continue
            for end in set(found.groups()) - {*(vertices or map(str, range(1, size + 1)))}:
                raise _refusal(number, f"there is no vertex {end}; correct the number")
            borders[section].append(line)
    if all(borders.values()) or len(borders["*matrix"]) not in (0, size):
        raise UserError(f"give either pairs under *Edges, or one *Matrix of {size} rows")
    if len(named := [*vertices.values()] or [f"{n} {n}" for n in range(1, size + 1)]) < size:
        raise UserError(f"*Vertices promises {size} vertices; list all of them, or none")
    section = "*matrix" if borders["*matrix"] else "*edges"
    graph = nx.parse_pajek([f"*vertices {size}", *named, section, *borders[section]])
    if len(graph) < size:
        raise UserError("two vertices have the same label; rename one")
    return lists_of(graph)


def read_edge_list(text: str) -> Lists:
    graph = nx.Graph()
    for line in split_lines(text, ""):
        with contextlib.suppress(TypeError):  # NetworkX cannot read what is in the braces.
            found = re.fullmatch(r"(\S+ \S+)( \{.*\})?", line.text)
            if found and not STRAY_MARK.search(found[1]):
                graph.update(nx.parse_edgelist([line.text]))
                continue
        raise _refusal(line.number, "expected two names of one word, then perhaps {'weight': 3}")
    return lists_of(graph)


def read_dimacs(text: str) -> Lists:
    """Read DIMACS, which no library does. A line is `c` and a comment, `p edge 5 6`, or `e 1 2`."""
    graph, promised, listed = nx.Graph(), 0, 0
    for line in split_lines(text, ""):
        size = re.fullmatch(r"(?i)p [a-z]+ (\d+) (\d+)", line.text)
        edge = re.fullmatch(r"(?i)(?:[ea] )?(\d+) (\d+)( [-\d.]+)?", line.text)
        if size and not graph:
            if int(size[1]) > MOST_REGIONS:
                raise _refusal(line.number, TOO_MANY)
            graph.add_nodes_from(str(n + 1) for n in range(int(size[1])))
            promised = int(size[2])
        elif edge and edge[1] in graph and edge[2] in graph:
            graph.add_edge(edge[1], edge[2], weight=(edge[3] or "").strip())
            listed += 1
        elif not re.fullmatch(r"(?i)c( .*)?|n \d+ [-\w.]+", line.text):
            raise _refusal(line.number, f"expected 'e' and two nodes from 1 to {len(graph)}")
    # Some files list each edge twice, and some count it twice.
    if promised not in (listed, graph.number_of_edges(), 2 * graph.number_of_edges()):
        raise ValueError(f"its p line promises {promised} edges, but it lists {listed}")
    return lists_of(graph)


def read_dot(text: str) -> Lists:
    """Parse DOT with pydot. NetworkX's own conversion from it loses the edges of subgraphs."""
    from pydot.dot_parser import graphparser

    # pydot is slow, and takes twice as long with each level of braces.
    steps = ((mark == "{") - (mark == "}") for mark in re.findall(_DOT_BRACES, text))
    if len(text) > LARGEST_DOT or max(itertools.accumulate(steps, initial=0)) > DEEPEST_DOT:
        raise UserError(f"{TOO_MANY}, in 200 kB of DOT with braces {DEEPEST_DOT} deep; simplify it")
    # Graphviz allows commas between the nodes of a group, and pydot does not.
    text = re.sub(_DOT_GROUP, lambda group: re.sub(r'(".*?")|,', r"\1 ", group[0]), text)
    with _one_dot_file_at_a_time:
        try:
            found = graphparser.parse_string(text, parse_all=True)
        except Exception as error:  # pyparsing's, which knows where the statement begins.
            problem = "the statement that begins here is not DOT; correct it, or quote its names"
            raise _refusal(getattr(error, "lineno", 1), problem) from None
    if len(found) > 1:
        raise UserError(f"it holds {len(found)} graphs; keep one")
    graph = nx.Graph()
    _add_statements(graph, found[0].obj_dict)
    return lists_of(graph)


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
    """Add one end of an edge, which is a block, or a name with perhaps a port after a colon."""
    if not isinstance(end, str):
        return _add_statements(graph, end)
    quoted = re.match(r'"((?:\\.|[^"\\])*)"', end)
    name = quoted[1].replace('\\"', "") if quoted else end.partition(":")[0]
    graph.add_node(name)
    if len(graph) > MOST_REGIONS:
        raise UserError(TOO_MANY)
    return [name]
