"""Read maps that programs save as JSON or YAML: lists of neighbours, of pairs, or of records."""

import contextlib
import json
import re
from collections.abc import Iterable
from typing import Any

import networkx as nx
import yaml

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, split_lines
from pencilzero.base.yaml_text import parse_yaml
from pencilzero.envs.graphs._maps.graph_files import Lists, lists_of
from pencilzero.envs.graphs._maps.names import STRAY_MARK, Row, cells, key, plain_name
from pencilzero.envs.graphs._maps.tables import read_table

_SYNONYMS = {
    "borders": r"(neighbou?r|border|edge|link|connection|touche)s?|adj(acen.*)?",
    "nodes": "vertices|regions",
}
_NAMES = "id", "key", "name", "region", "label", "code"
_ENDS = ("source", "target"), ("from", "to"), ("u", "v"), ("a", "b")
_REMEDY = "write each region's name with the list of its neighbours"


def read_json(text: str) -> Lists:
    """Read JSON, or JSON Lines. As people type it or Python prints it, it is parsed as YAML."""
    lines = split_lines(text, "")
    if len(lines) > 1 and all(re.fullmatch(r"\{.*\}|\[.*\]", line.text) for line in lines):
        text = "[" + re.sub(r"(?<=[\]}])(?=[ \t]*+\n\s*+[\[{])", ",", text) + "\n]"
    try:
        data = json.loads(text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        typed = re.sub("[\u201c\u201d]", '"', text.expandtabs(2).replace("\xa0", " "))
        typed = re.sub(r"(?m)(^|\s)//.*", r"\1", typed)
        typed = re.sub(r"(?<=[\[,:])(\s*)\(([^()]*)\)", r"\1[\2]", typed)
        data = None
        with contextlib.suppress(UserError):
            data = parse_yaml(typed, "", _TextLoader)
        if not isinstance(data, list | dict):
            raise ValueError(f"line {error.lineno}: {error.msg}") from None
    return _without_marks(_lists(data), text)


def read_yaml(text: str) -> Lists:
    return _without_marks(_lists(parse_yaml(text.expandtabs(2), "the file", _TextLoader)), text)


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `NO` is Norway, and refuses a repeated key."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        _unique((str(name.value), None) for name, _ in node.value)
        return super().construct_mapping(node, deep)


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"the key {name[:60]!r} is there twice")
        found[name] = value
    return found


def _without_marks(lists: Lists, text: str) -> Lists:
    """Refuse a stray mark in a name, since YAML takes any junk for a value."""
    if mark := STRAY_MARK.search(" ".join(map(" ".join, lists))):
        number = text.count("\n", 0, text.find(mark[0])) + 1
        raise UserError(f"line {number}: {mark[0]!r} cannot be part of a name; remove it")
    return lists


def _lists(data: Any) -> Lists:
    """Return each region with its neighbours, from data in any of the shapes that we know."""
    match data, _fields(data):
        case _, {"features": _} | {"arcs": _}:
            raise UserError(f"this holds shapes, not which of them touch; {_REMEDY}")
        case _, {"nodes": list(nodes) | dict(nodes), "borders": list(links) | dict(links)}:
            return _from_nodes_and_links(list(nodes), links, by_node="adjacency" in data)
        case _, {"borders": inner} | {"nodes": inner}:
            return _lists(inner)
        case dict(), _ if any("borders" in _fields(value) for value in data.values()):
            return _from_records([{"": name, **_fields(value)} for name, value in data.items()])
        case dict(), _:
            return _from_object(data)
        case list(), _ if all(isinstance(item, dict) for item in data):
            return _from_records([item.get("data", item) for item in data])
        case list(), _ if all(isinstance(item, list) and item for item in data):
            lists = [[_name(part) for part in item if not isinstance(part, dict)] for item in data]
            if all(len(names) == 2 for names in lists):
                return lists
            if all(name.isdecimal() for names in lists for name in names):
                raise UserError(f"these could be a matrix, neighbours or weighted edges; {_REMEDY}")
            table = [Row(Line(f"item {n}", 0, ""), names) for n, names in enumerate(lists, 1)]
            return [row.names for row in read_table(table)]
    raise UserError(f"this gives no borders; {_REMEDY}")


def _from_object(data: dict[str, Any]) -> Lists:
    regions = {key(_name(region)) for region in data}
    for region, value in data.items():
        parts = value if isinstance(value, list) else _fields(value).values()
        if len(data) == 1 and any(part and isinstance(part, list | dict) for part in parts):
            return _lists(value)  # A lone key may name the whole map, and not a region.
        is_list = isinstance(value, list) or (parts and all(part == {} for part in parts))
        unknown = [name for name in _names(value) if key(name) not in regions]
        if unknown and not is_list and not STRAY_MARK.search(unknown[0]):  # It is named later.
            raise UserError(f"what follows {region!r} may not be its neighbours; {_REMEDY}")
    return [[_name(region), *_names(value)] for region, value in data.items()]


def _from_records(records: list[dict[str, Any]]) -> Lists:
    if all(len(record) == 1 for record in records):
        return [names for record in records for names in _from_object(record)]
    records = list(map(_fields, records))
    for start, end in _ENDS:
        if all(start in record and end in record for record in records):
            return [[_name(record[start]), *_names(record[end])] for record in records]
    usual = {field for record in records if "borders" in record for field in record}
    if not usual:
        raise UserError("its records need `source` and `target`, or `name` and `neighbours`")
    for field, value in (item for record in records for item in record.items()):
        if field not in usual and value and isinstance(value, list):
            raise UserError(f"{field!r} may list neighbours; name it as other records do")
    lists = [_names(record.get("borders")) for record in records]
    mentioned = {key(name) for names in lists for name in names}
    # Records often have both a name and a code, and list their neighbours by just one of them.
    columns = [
        [plain_name(record[field]) for record in records]
        for field in records[0]
        if field != "borders" and all(isinstance(each.get(field), str | int) for each in records)
        if field in ("", *_NAMES) or mentioned <= {key(plain_name(each[field])) for each in records}
    ]
    regions = max(columns, key=lambda names: len(mentioned & {*map(key, names)}), default=[])
    has_lists = len(records) > 1 and any(isinstance(each.get("borders"), list) for each in records)
    if not regions or (has_lists and mentioned and mentioned.isdisjoint(map(key, regions))):
        raise UserError("each record needs a `name`, by which the others list it")
    return [[region, *names] for region, names in zip(regions, lists)]


def _from_nodes_and_links(nodes: list[Any], links: Any, by_node: bool) -> Lists:
    """Read a graph as NetworkX, D3 and Cytoscape save it."""
    graph = nx.Graph()
    for node in nodes:
        data = _fields(_fields(node).get("data", node))
        labels = {field: _name(data[field]) for field in ("name", "label") if field in data}
        graph.add_node(_name(data or node), **labels)
    by_node &= isinstance(links, list)
    if len(graph) != len(nodes) or (by_node and len(links) != len(nodes)):
        raise UserError("a node is there twice, or lacks its list; give each node once")
    lists = [[a, *_names(b)] for a, b in zip(graph, links)] if by_node else _lists(links)
    by_name = any(name in graph for names in lists for name in names)
    known = {node if by_name else str(place): node for place, node in enumerate(graph)}
    for name in (name for names in lists for name in names if name not in known):
        raise UserError(f"a link names {name!r}, which is not among its nodes; add it")
    graph.add_edges_from((known[a], known[b]) for a, *others in lists for b in others)
    return lists_of(graph)


def _fields(record: Any) -> dict[str, Any]:
    """Return an object's fields under their usual names, or none for any other value."""
    fields = {key(name): record[name] for name in record} if isinstance(record, dict) else {}
    for usual, synonyms in _SYNONYMS.items():
        found = [field for field in fields if re.fullmatch(f"{usual}|{synonyms}", field)]
        if len(found) > 1:
            raise UserError(f"{found[0]!r} or {found[1]!r} could list the {usual}; keep one")
        if found:
            fields[usual] = fields.pop(found[0])
    return fields


def _names(value: Any) -> list[str]:
    if not isinstance(value, list | dict):
        value = [] if value is None else cells(str(value))
    return list(map(_name, value))


def _name(value: Any) -> str:
    if fields := _fields(value):
        value = next((fields[field] for field in _NAMES if field in fields), None)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise UserError(f"found something other than a region's name; {_REMEDY}")
    return plain_name(value)
