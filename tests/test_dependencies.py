"""What the package declares is what it imports, and its pins leave every machine a choice."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
DECLARED = {
    canonicalize_name(requirement.name): requirement.specifier
    for listed in (
        PYPROJECT["project"]["dependencies"],
        *map(EXTRAS.get, ("cluster", "openspiel", "rl")),
    )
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


def constraints_on(platform):
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    return {
        canonicalize_name(constraint.name): constraint.specifier
        for constraint in (Requirement(line) for line in lines if not line.startswith("#"))
        if constraint.marker is None or constraint.marker.evaluate({"sys_platform": platform})
    }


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


def test_a_torch_that_the_user_has_is_kept():
    assert [bound.operator for bound in DECLARED["torch"]] == [">="]
    assert "torch" not in constraints_on("linux")


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_every_other_library_is_constrained_within_its_declared_bounds(platform):
    constraints = constraints_on(platform)
    for name in DECLARED.keys() - {"torch"}:
        (constraint,) = constraints[name]
        assert constraint.version in DECLARED[name], name


def test_the_constraints_allow_the_last_onnxruntime_for_macos_13():
    assert "1.23.2" in constraints_on("darwin")["onnxruntime"]
