"""Read maps that programs save as JSON or YAML: lists of neighbours, of pairs, or of records."""

import itertools
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import yaml

from pencilzero.base.text import Line, split_lines
from pencilzero.envs.core import UserError
from pencilzero.envs.graphs._maps.file import MOST_REGIONS, Entry
from pencilzero.envs.graphs._maps.formats import entries_of
from pencilzero.envs.graphs._maps.rows import cells, key, plain_name
from pencilzero.envs.graphs._maps.tables import read_table

_NEIGHBOURS = re.compile(r"(neighbour|border|edge|link|connection|touche)s?|adj(acen.*)?")
_NAMES = "id", "key", "name", "region", "label", "code"
_NODES = "nodes", "vertices", "regions"
_ENDS = ("source", "target"), ("from", "to"), ("u", "v"), ("a", "b"), ("region", "neighbour")
_SHAPES = "write each region's name with the list of its neighbours"
_MOST_ITEMS = MOST_REGIONS**2


def load(text: str, origin: str) -> Any:
    """The data in a text, or None if it is plain lines."""
    rows = [line.text for line in split_lines(text, origin)]
    if not rows:
        return None
    is_bracketed = rows[0][0] in "[{"
    is_nested = any(
        re.fullmatch(r"- [^-].*", after) and (row.endswith(":") or re.match(r"- \w+:", row))
        for row, after in itertools.pairwise(rows)
    ) or bool(re.search(r"(?im)^[ \t]+(neighbou?rs|borders|target|to):", text))
    try:
        if not is_bracketed:
            return yaml.load(text.expandtabs(2), _TextLoader) if is_nested else None
        if len(rows) > 1 and all(re.fullmatch(r"\{.*\}|\[.*\]", row) for row in rows):
            return [_parse(row) for row in rows]
        return _parse(text)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        if not is_nested and not re.search(r"""["'\u201d]\s*:""", text):
            return None
        cause = " ".join(str(error).split())[:160]
        kind = "JSON" if is_bracketed else "YAML"
        raise UserError(f"{origin} cannot be read as {kind}: {cause}") from None


def read_data(data: Any, origin: str) -> list[Entry]:
    whole = Line(origin, 0, "")
    if isinstance(data, dict):
        return _from_object(data, whole)
    if not isinstance(data, list) or len(data) > _MOST_ITEMS:
        raise whole.error(f"this is not a map of up to {MOST_REGIONS} regions; {_SHAPES}")
    if all(isinstance(item, dict) for item in data):
        return _from_records(data, whole)
    if not all(isinstance(item, list) for item in data):
        raise whole.error(f"this list gives no borders; {_SHAPES}")
    rows = [[_name(part, whole) for part in item if not isinstance(part, dict)] for item in data]
    if all(len(row) == 2 for row in rows):
        return [Entry(whole, region, [neighbour]) for region, neighbour in rows]
    if all(name.isdecimal() for row in rows for name in row):
        raise whole.error(f"these lists could be a matrix, neighbours or weighted edges; {_SHAPES}")
    return read_table([(whole, row) for row in rows])


class _TextLoader(yaml.BaseLoader):
    """Every scalar stays text, so that `NO` is Norway."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        _unique((str(name.value), None) for name, _ in node.value)
        return super().construct_mapping(node, deep)


def _parse(text: str) -> Any:
    """JSON as typed by hand or printed by Python, with other quotes or spare commas, is YAML."""
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        typed = re.sub("[\u201c\u201d]", '"', text.expandtabs(2).replace("\xa0", " "))
        typed = re.sub(r"(?m)(^|\s)//.*", "", typed)
        typed = re.sub(r"(?<=[\[,:])(\s*)\(([^()]*)\)", r"\1[\2]", typed)
        try:
            return yaml.load(typed, _TextLoader)
        except yaml.YAMLError:
            raise error from None


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"the key {name!r} is there twice")
        found[name] = value
    return found


def _from_object(data: Mapping[str, Any], whole: Line) -> list[Entry]:
    fields = _fields(data)
    if "features" in fields or "arcs" in fields:
        raise whole.error(f"this holds shapes, not which of them touch; {_SHAPES}")
    nodes = next((fields[name] for name in _NODES if name in fields), None)
    borders = _neighbour_field(fields, whole)
    if isinstance(nodes, list) and isinstance(borders, list):
        return _from_nodes_and_links(nodes, borders, "adjacency" in fields, whole)
    if nodes is not None or borders is not None:
        declared = [Entry(whole, name, []) for name in _names(nodes, whole)] if borders else []
        return declared + read_data(borders or nodes, whole.origin)
    if len(data) == 1 and _is_a_map(inner := next(iter(data.values()))):
        return read_data(inner, whole.origin)
    is_records = any(
        isinstance(value, dict) and _neighbour_field(_fields(value), whole) is not None
        for value in data.values()
    )
    regions = set(map(key, map(plain_name, data)))
    entries = []
    for region, value in data.items():
        if is_records and isinstance(value, dict):
            value = _neighbour_field(_fields(value), whole)
        names = _names(value, whole)
        is_certain = isinstance(value, list) or all(key(name) in regions for name in names)
        has_weights = isinstance(value, dict) and all(part == {} for part in value.values())
        if not is_certain and not has_weights:
            raise whole.error(f"what follows {region!r} may not be its neighbours; {_SHAPES}")
        entries.append(Entry(whole, plain_name(region), names))
    return entries


def _is_a_map(value: Any) -> bool:
    """Whether a lone key's value is a whole map, and not one region's neighbours."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(part and isinstance(part, list | dict) for part in parts)


def _from_records(records: list[dict[str, Any]], whole: Line) -> list[Entry]:
    if all(len(record) == 1 for record in records):
        return [entry for record in records for entry in _from_object(record, whole)]
    rows = [_fields(record) for record in records]
    for start, end in _ENDS:
        if all(start in row and end in row for row in rows):
            return [Entry(whole, _name(row[start], whole), _names(row[end], whole)) for row in rows]
    lists = [_neighbour_field(row, whole) for row in rows]
    if all(listed is None for listed in lists):
        raise whole.error("its records need `source` and `target`, or `name` and `neighbours`")
    neighbours = [_names(listed, whole) for listed in lists]
    mentioned = {key(name) for names in neighbours for name in names}
    # Records often have both a name and a code, and list their neighbours by just one of them.
    columns = [
        [_name(row[field], whole) for row in rows]
        for field in rows[0]
        if all(isinstance(row.get(field), str | int) for row in rows)
        if field in _NAMES or mentioned <= {key(plain_name(row[field])) for row in rows}
        if not _NEIGHBOURS.fullmatch(field)
    ]
    if not columns:
        raise whole.error("each of its records needs a `name`")
    regions = max(columns, key=lambda column: len(mentioned.intersection(map(key, column))))
    if mentioned and mentioned.isdisjoint(map(key, regions)) and len(regions) > 1:
        raise whole.error("no record has the `name` of any neighbour; list neighbours by name")
    return [Entry(whole, region, names) for region, names in zip(regions, neighbours)]


def _from_nodes_and_links(
    nodes: list[Any], links: list[Any], is_by_node: bool, whole: Line
) -> list[Entry]:
    """As NetworkX, D3 and Cytoscape save a graph."""
    graph = nx.Graph()
    for node in nodes:
        data = _fields(node.get("data", node)) if isinstance(node, dict) else {}
        labels = {name: _name(data[name], whole) for name in ("name", "label") if name in data}
        graph.add_node(_name(data or node, whole), **labels)
    order = list(graph)
    if is_by_node:
        pairs = [(a, b) for a, listed in zip(order, links) for b in _names(listed, whole)]
    else:
        bare = [link.get("data", link) if isinstance(link, dict) else link for link in links]
        entries = read_data(bare, whole.origin) if bare else []
        pairs = [(entry.region, name) for entry in entries for name in entry.neighbours]
    places = {str(place): node for place, node in enumerate(order)}
    is_by_place = not any(end in graph for pair in pairs for end in pair)
    known = places if is_by_place else {node: node for node in order}
    for pair in pairs:
        for end in pair:
            if end not in known:
                raise whole.error(f"a link names {end!r}, which is not among its nodes")
        graph.add_edge(known[pair[0]], known[pair[1]])
    return entries_of(graph, whole.origin)


def _fields(record: Any) -> dict[str, Any]:
    items = record.items() if isinstance(record, dict) else ()
    return {key(name).replace("neighbor", "neighbour"): value for name, value in items}


def _neighbour_field(fields: Mapping[str, Any], whole: Line) -> Any:
    named = [name for name in fields if _NEIGHBOURS.fullmatch(name)]
    if len(named) > 1:
        raise whole.error(f"either {named[0]!r} or {named[1]!r} could list the borders; keep one")
    return fields[named[0]] if named else None


def _names(value: Any, whole: Line) -> list[str]:
    if isinstance(value, list | dict):
        if len(value) > _MOST_ITEMS:
            raise whole.error(f"a map may have at most {MOST_REGIONS} regions")
        return [_name(item, whole) for item in value]
    return [] if value is None else [plain_name(name) for name in cells(str(value))]


def _name(value: Any, whole: Line) -> str:
    if isinstance(value, dict):
        fields = _fields(value)
        value = next((fields[name] for name in _NAMES if name in fields), None)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise whole.error(f"found something other than a region's name; {_SHAPES}")
    return plain_name(value)
