"""The functions of C's math library that a module may import from its host.

`c_math.js` supplies them to an ES module, and this file to the check that runs in wasmtime.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

_IN_NUMPY = """acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp exp2 expm1 fmax fmin fmod
    hypot ldexp log log10 log1p log2 nextafter pow sin sinh tan tanh ceil fabs floor sqrt trunc"""
_IN_MATH = {"erf": math.erf, "erfc": math.erfc, "lgamma": math.lgamma, "tgamma": math.gamma}
NAMES = {f"{name}{suffix}" for name in [*_IN_NUMPY.split(), *_IN_MATH] for suffix in ("", "f")}
"""Their names in standard C. The `f` marks the version for float32."""


def standard_name(symbol: str) -> str:
    """Undo the prefixes that Numba and Windows give a function, as in `numba_ldexp` or `_hypot`."""
    return symbol.replace("numba_gamma", "tgamma").removeprefix("numba_").lstrip("_")


def implementation(name: str) -> Callable[..., float]:
    """Return the function of this name. As in C, a bad argument gives NaN or infinity."""
    is_single = name.endswith("f") and name[:-1] in NAMES
    base, precision = (name[:-1], np.float32) if is_single else (name, np.float64)
    if from_math := _IN_MATH.get(base):
        return numba.njit(lambda x: from_math(x))  # Python's own would raise at a pole.
    function: Any = getattr(np, base.replace("pow", "power"), None) or getattr(np, f"arc{base[1:]}")
    return np.errstate(all="ignore")(lambda x, *more: float(function(precision(x), *more)))
