"""What the package declares is what it imports, and what the README tells users to install."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
DECLARED = {
    canonicalize_name(requirement.name): requirement.specifier
    for listed in (PYPROJECT["project"]["dependencies"], EXTRAS["cluster"], EXTRAS["rl"])
    for requirement in map(Requirement, listed)
}


def imported():
    for folder in PYPROJECT["tool"]["setuptools"]["package-dir"].values():
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield node.module


def test_every_library_that_is_imported_is_declared():
    homes = packages_distributions()
    libraries = {name.partition(".")[0] for name in imported()} - sys.stdlib_module_names
    undeclared = {
        library
        for library in libraries - {"pencilzero"}
        if DECLARED.keys().isdisjoint(map(canonicalize_name, homes.get(library, [library])))
    }
    assert undeclared == set()


def test_every_library_has_a_lower_bound_for_make_test_oldest():
    assert [name for name, bounds in DECLARED.items() if ">=" not in str(bounds)] == []


def test_the_cpu_build_of_torch_that_the_readme_installs_is_kept():
    advised = Requirement(re.search(r"'(torch.*?)'", (ROOT / "README.md").read_text("utf-8"))[1])
    assert set(advised.specifier) == {bound for bound in DECLARED["torch"] if bound.operator == "<"}
    assert not re.search(r"^torch\b", (ROOT / "constraints.txt").read_text("utf-8"), re.M)
