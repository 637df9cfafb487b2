"""The functions of C's math library that a game's hooks may call."""

import itertools
import json
import math
from importlib import resources

import numba
import numpy as np
import pytest
import wasmtime
from numba.core.registry import cpu_target
from numba.core.typing import mathdecl
from numba.np.ufunc_db import get_ufunc_info, get_ufuncs

from pencilzero.export import c_math, compiling, lowering
from pencilzero.export.linker import Linker

BINARY = {"atan2", "fmax", "fmin", "fmod", "hypot", "ldexp", "nextafter", "pow"}
SPECIAL = [0.0, 1.0, -1.0, 2.0, -3.0, math.inf, -math.inf, math.nan]
ORDINARY = [1e-9, 0.3, -0.7, 1.9, -2.5, 2.1, 5.0, 14.5, -20.25, 26.0, 150.5]


@pytest.fixture(scope="module")
def in_javascript(node, tmp_path_factory):
    source = resources.files("pencilzero.export").joinpath("c_math.js").read_text("utf-8")
    file = tmp_path_factory.mktemp("math") / "c_math.mjs"
    file.write_text(f"{source}\nexport {{ cFunction }};")
    script = "return given.map(([name, row]) => String(pz.cFunction(name)(...row.map(Number))));"

    def call(calls):
        spelled = [(name, list(map(json.dumps, row))) for name, row in calls]
        return list(map(float, node(file, script, spelled)))

    return call


def test_javascript_gives_what_the_check_in_python_gives(in_javascript):
    numbers, calls = np.float32(SPECIAL + ORDINARY).tolist(), []
    for name in sorted({name for name in c_math.NAMES if f"{name}f" in c_math.NAMES}):
        second = [[-1030, -3, 0, 1025] if name == "ldexp" else numbers] * (name in BINARY)
        calls += [(name, row) for row in itertools.product(numbers, *second)]
    calls += [("nextafterf", row) for row in itertools.product(numbers, numbers)]
    calls += [("erff", [0.0]), ("hypotf", [3.0, 4.0])]
    functions = {name: c_math.implementation(name) for name in dict(calls)}
    for (name, row), found in zip(calls, in_javascript(calls), strict=True):
        tolerance = 0 if name.startswith("nextafter") else 1e-12
        expected = pytest.approx(functions[name](*row), rel=tolerance, abs=0, nan_ok=True)
        assert found == expected, (name, row)


def test_factorials_are_exact(in_javascript):
    found = in_javascript([("tgamma", [n + 1]) for n in range(20)])
    assert found == list(map(math.factorial, range(20)))


def test_each_platforms_names_are_imported_as_those_of_standard_c():
    names = "_hypot", "hypot", "numba_nextafter"
    source = "".join(f"declare double @{name}(double, double)\n" for name in names)
    source += 'define double @f(double %x0) "wasm-export-name"="f" {\n'
    for n, name in enumerate(names):
        source += f"%x{n + 1} = call double @{name}(double %x{n}, double 4.0)\n"
    part = compiling._parsed(source + "ret double %x3 }").as_bitcode()
    wasm = Linker(compiling.object_of([part])).module({}, {}, b"\0")
    imported = [wanted.name for wanted in wasmtime.Module(wasmtime.Engine(), wasm).imports]
    assert imported == ["hypot", "hypot", "nextafter"]


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_only_frexp_is_missing_of_all_that_numba_compiles(precision):
    cpu_target.target_context.refresh()
    calls = ["math.ldexp(x, np.int32(y))", "np.ldexp(x, np.int32(y))", "math.frexp(x)[0]"]
    for ufunc in get_ufuncs():
        if {"d->d", "dd->d"} & get_ufunc_info(ufunc).keys():
            calls.append(f"np.{ufunc.__name__}({'x, y' if ufunc.nin == 2 else 'x'})")
    for function, _ in mathdecl.registry.globals:
        if (name := function.__name__) not in ("frexp", "gcd", "ldexp"):
            calls.append(f"math.{name}({'x, y' if name in {*BINARY, 'copysign'} else 'x'})")
    assert len(calls) > 80
    namespace = {"math": math, "np": np}
    lines = "".join(f"\n    total += {call}" for call in calls)
    exec(f"def everything(x, y, total):{lines}\n    return total", namespace)
    function, number = numba.njit(namespace["everything"]), getattr(numba, precision)
    function.compile((number, number, numba.float64))
    part = compiling.compile_hooks({"step": lowering._lowered(function)})
    imported = dict(Linker(compiling.object_of([part])).functions).keys()
    assert {name.removesuffix("f") for name in imported - c_math.NAMES} == {"frexp"}
