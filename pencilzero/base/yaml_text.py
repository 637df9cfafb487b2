"""Parse YAML within limits: a few hundred bytes of aliases can stand for billions of values."""

from typing import Any

import yaml

from pencilzero.base.errors import UserError

MOST_VALUES = 20_000
MOST_DEPTH = 50


def parse_yaml(
    text: str, origin: str, loader: type[yaml.SafeLoader | yaml.BaseLoader] = yaml.SafeLoader
) -> Any:
    """Return a document's contents, or raise a UserError that names `origin` and the line."""
    try:
        reader = loader(text)
        node = reader.get_single_node()
        if node is None:
            return None
        _require_small(node, origin)
        return reader.construct_document(node)
    except RecursionError:
        raise _too_deep(origin) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        if getattr(error, "context", None) == "while scanning a simple key":
            mark = getattr(error, "context_mark", None)  # The fault is noticed only a line later.
        where = f"{origin}, line {mark.line + 1}" if mark else origin
        raise UserError(f"{where}: {getattr(error, 'problem', 'not YAML')}") from None


def _require_small(root: yaml.Node, origin: str) -> None:
    """Count the values as they are once every alias is expanded."""
    waiting, count = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        if depth > MOST_DEPTH:
            raise _too_deep(origin)
        if isinstance(node, yaml.CollectionNode):
            is_mapping = isinstance(node, yaml.MappingNode)
            children = [part for pair in node.value for part in pair] if is_mapping else node.value
            waiting += [(child, depth + 1) for child in children]
            if (count := count + len(children)) > MOST_VALUES:
                raise UserError(f"{origin} has over {MOST_VALUES:,} values, counting its aliases")


def _too_deep(origin: str) -> UserError:
    return UserError(f"{origin} nests values over {MOST_DEPTH} deep, or one that holds itself")
