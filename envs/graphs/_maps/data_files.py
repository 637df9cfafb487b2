"""Read maps that programs save as JSON or YAML: lists of neighbours, of pairs, or of records."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterable
from typing import Any

import networkx as nx
import yaml

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, split_lines
from pencilzero.base.yaml_text import parse_yaml
from pencilzero.envs.graphs._maps.graph_files import rows_of
from pencilzero.envs.graphs._maps.names import STRAY_MARK, Row, cells, check_marks, key, plain_name
from pencilzero.envs.graphs._maps.notation import MOST_REGIONS, TOO_MANY
from pencilzero.envs.graphs._maps.tables import read_table

_NEIGHBOURS = re.compile(r"(neighbour|border|edge|link|connection|touche)s?|adj(acen.*)?")
_NAMES = "id", "key", "name", "region", "label", "code"
_ENDS = ("source", "target"), ("from", "to"), ("u", "v"), ("a", "b"), ("region", "neighbour")
_SHAPES = "write each region's name with the list of its neighbours"


def read_data(text: str, whole: Line) -> list[Row] | None:
    """Read a map from JSON or YAML, or return None if the text is neither."""
    lines = split_lines(text, whole.origin)
    is_json = bool(lines) and lines[0].text[0] in "[{"
    is_yaml = re.search(r"(?im)^[ \t]+(neighbou?rs|borders|target|to):", text) or any(
        re.fullmatch(r"- [^-].*", after) and (line.endswith(":") or re.match(r"- \w+:", line))
        for line, after in itertools.pairwise(line.text for line in lines)
    )
    if not is_json and not is_yaml:
        return None
    try:
        if not is_json:
            data = parse_yaml(text.expandtabs(2), whole.origin, _TextLoader)
        elif len(lines) > 1 and all(re.fullmatch(r"\{.*\}|\[.*\]", line.text) for line in lines):
            data = [_parse(line.text, line) for line in lines]
        else:
            data = _parse(text, whole)
    except UserError:
        if is_yaml or re.search(r"""["'\u201d]\s*:|\[{9}""", text):
            raise
        return None  # Plain lines may have brackets round their names.
    try:
        return _Reader(text, whole).rows(data)
    except RecursionError:
        raise whole.error(f"its values are nested too deeply; {_SHAPES}") from None


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `NO` is Norway, and refuses a repeated key."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        try:
            _unique((str(name.value), None) for name, _ in node.value)
        except ValueError as error:
            raise yaml.MarkedYAMLError(problem=str(error), problem_mark=node.start_mark) from None
        return super().construct_mapping(node, deep)


def _parse(text: str, place: Line) -> Any:
    """Parse JSON. As people type it or Python prints it, with other quotes, it is YAML."""
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        typed = re.sub("[\u201c\u201d]", '"', text.expandtabs(2).replace("\xa0", " "))
        typed = re.sub(r"(?m)(^|\s)//.*", r"\1", typed)
        typed = re.sub(r"(?<=[\[,:])(\s*)\(([^()]*)\)", r"\1[\2]", typed)
        with contextlib.suppress(UserError):
            return parse_yaml(typed, place.origin, _TextLoader)
        cause = f"line {place.number or error.lineno}: {error.msg}; correct it"
    except RecursionError:
        cause = f"its values are nested too deeply; {_SHAPES}"
    except ValueError as error:
        cause = str(error)
    raise UserError(f"{place.origin} cannot be read as JSON: {cause}")


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"the key {name[:60]!r} is there twice; join the two")
        found[name] = value
    return found


def _fields(record: Any) -> dict[str, Any]:
    items = record.items() if isinstance(record, dict) else ()
    return {key(name).replace("neighbor", "neighbour"): value for name, value in items}


class _Reader:
    """Finds the regions and borders in parsed data."""

    def __init__(self, text: str, whole: Line) -> None:
        self.text, self.whole, self.error = text, whole, whole.error

    def rows(self, data: Any) -> list[Row]:
        if isinstance(data, dict):
            return self.from_object(data)
        if not isinstance(data, list) or len(data) > MOST_REGIONS**2:
            raise self.error(f"this is not a map of up to {MOST_REGIONS} regions; {_SHAPES}")
        if all(isinstance(item, dict) for item in data):
            return self.from_records(data)
        if not all(isinstance(item, list) for item in data):
            raise self.error(f"this list gives no borders; {_SHAPES}")
        rows = [self.row(*(part for part in item if not isinstance(part, dict))) for item in data]
        if all(len(names) == 2 for _, names in rows):
            return rows
        if all(name.isdecimal() for _, names in rows for name in names):
            raise self.error(f"these could be a matrix, neighbours or weighted edges; {_SHAPES}")
        return read_table([row for row in rows if row.names])

    def from_object(self, data: dict[str, Any]) -> list[Row]:
        fields = _fields(data)
        if "features" in fields or "arcs" in fields:
            raise self.error(f"this holds shapes, not which of them touch; {_SHAPES}")
        nodes = next((fields[f] for f in ("nodes", "vertices", "regions") if f in fields), None)
        borders = self.neighbours(data)
        if isinstance(nodes, list) and isinstance(borders, list):
            return self.from_nodes_and_links(nodes, borders, "adjacency" in fields)
        if nodes is not None or borders is not None:
            declared = self.names(nodes) if borders else []
            return [*map(self.row, declared), *self.rows(borders or nodes)]
        # A lone key may name the whole map, and not a region.
        if len(data) == 1 and isinstance(inner := next(iter(data.values())), list | dict):
            parts = inner.values() if isinstance(inner, dict) else inner
            if any(part and isinstance(part, list | dict) for part in parts):
                return self.rows(inner)
        has_records = self.have_neighbours(list(data.values()))
        regions = set(map(key, map(plain_name, data)))
        rows = []
        for region, value in data.items():
            value = self.neighbours(value) if has_records and isinstance(value, dict) else value
            names = self.names(value)
            is_keys = isinstance(value, dict) and all(part == {} for part in value.values())
            if not (isinstance(value, list) or is_keys or regions.issuperset(map(key, names))):
                raise self.error(f"what follows {region!r} may not be its neighbours; {_SHAPES}")
            rows.append(self.row(region, *names))
        return rows

    def from_records(self, records: list[dict[str, Any]]) -> list[Row]:
        if all(len(record) == 1 for record in records):
            return [row for record in records for row in self.from_object(record)]
        records = list(map(_fields, records))
        for start, end in _ENDS:
            if all(start in record and end in record for record in records):
                return [self.row(record[start], *self.names(record[end])) for record in records]
        if not self.have_neighbours(records):
            raise self.error("its records need `source` and `target`, or `name` and `neighbours`")
        lists = [self.names(self.neighbours(record)) for record in records]
        mentioned = {key(name) for names in lists for name in names}
        # Records often have both a name and a code, and list their neighbours by just one of them.
        columns = [
            [self.name(record[field]) for record in records]
            for field in records[0]
            if all(isinstance(record.get(field), str | int) for record in records)
            if field in _NAMES or mentioned <= {key(plain_name(each[field])) for each in records}
            if not _NEIGHBOURS.fullmatch(field)
        ]
        regions = max(columns, key=lambda names: len(mentioned & {*map(key, names)}), default=[])
        if not regions or (mentioned and regions[1:] and mentioned.isdisjoint(map(key, regions))):
            raise self.error("each record needs a `name`, by which the others list it")
        return [self.row(region, *names) for region, names in zip(regions, lists)]

    def from_nodes_and_links(self, nodes: list[Any], links: list[Any], by_node: bool) -> list[Row]:
        """Read a graph as NetworkX, D3 and Cytoscape save it."""
        graph = nx.Graph()
        for node in nodes:
            data = _fields(node.get("data", node)) if isinstance(node, dict) else {}
            labels = {name: self.name(data[name]) for name in ("name", "label") if name in data}
            graph.add_node(self.name(data or node), **labels)
        if len(graph) != len(nodes) or (by_node and len(links) != len(nodes)):
            raise self.error("a node is there twice, or lacks its list; give each node once")
        if by_node:
            pairs = [(a, b) for a, listed in zip(graph, links) for b in self.names(listed)]
        else:
            bare = [link.get("data", link) if isinstance(link, dict) else link for link in links]
            pairs = [(names[0], name) for _, names in self.rows(bare) for name in names[1:]]
        ends = [end for pair in pairs for end in pair]
        by_name = any(end in graph for end in ends)
        known = {node if by_name else str(place): node for place, node in enumerate(graph)}
        for end in itertools.filterfalse(known.__contains__, ends):
            raise self.error(f"a link names {end!r}, which is not among its nodes")
        graph.add_edges_from((known[a], known[b]) for a, b in pairs)
        return rows_of(graph, self.whole)

    def neighbours(self, record: Any) -> Any:
        """Return the value of the field that lists borders, or None if there is no such field."""
        found = [item for item in _fields(record).items() if _NEIGHBOURS.fullmatch(item[0])]
        if len(found) > 1:
            raise self.error(f"{found[0][0]!r} or {found[1][0]!r} could list the borders; keep one")
        return found[0][1] if found else None

    def have_neighbours(self, records: list[Any]) -> bool:
        """Say whether records list neighbours. A list under another name would be lost."""
        usual = {f for each in records if self.neighbours(each) is not None for f in _fields(each)}
        for field, value in (item for each in records if usual for item in _fields(each).items()):
            if field not in usual and value and isinstance(value, list):
                raise self.error(f"{field!r} may list neighbours; name it as other records do")
        return bool(usual)

    def row(self, *values: Any) -> Row:
        return Row(self.whole, list(map(self.name, values)))

    def names(self, value: Any) -> list[str]:
        if not isinstance(value, list | dict):
            value = [] if value is None else cells(str(value))
        if len(value) > MOST_REGIONS**2:
            raise self.error(TOO_MANY)
        return list(map(self.name, value))

    def name(self, value: Any) -> str:
        if isinstance(value, dict):
            fields = _fields(value)
            value = next((fields[name] for name in _NAMES if name in fields), None)
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self.error(f"found something other than a region's name; {_SHAPES}")
        if mark := STRAY_MARK.search(name := plain_name(value)):
            before = self.text[: max(0, self.text.find(mark[0]))]
            check_marks(name, self.whole._replace(number=before.count("\n") + 1))
        return name
