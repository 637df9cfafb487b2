"""Numba's refusals to compile, each as its cause and, for the common ones, a remedy."""

import re

_IN_TABLES = "make it a tuple or a NumPy array, or put its numbers in tables()"
NONE_REMEDY = "a helper may give None: make every path return a number, such as -1 for nothing"
DETERMINISM = "rules must be deterministic, with no dice or other chance"
_REMEDIES = {
    r"global name '(\w+)'.*<class 'function'>": r"mark \1 with @kit.compiled",
    r"numpy\.random|NumPyRandom|random\.Random": DETERMINISM,
    r"global name '(\w+)'.*<class '": rf"a hook cannot read \1 as it is: {_IN_TABLES}",
    r"variable '(\w+)' in globals": rf"a hook cannot read \1 as it is: {_IN_TABLES}",
    r"yield in a closure": "write the generator expression as a plain loop",
    r"OptionalType|\bnone\b": NONE_REMEDY,
    r"unify return type": "make every return give the same kind of value",
    r"Cannot unify": "give a variable the same kind of value on every path",
    r"setitem\(readonly": "tables and globals are read-only: keep what changes in the state",
    r"STORE_GLOBAL": "a hook cannot set a global: keep what changes in the state",
    r"IMPORT_NAME": "move the import to the top of the file",
    r"[gs]etitem\((readonly )?array\([^)]*\), float": "an index must be whole: divide with //",
    r"getitem\(Tuple": "a tuple that a variable indexes must have entries of one kind and length",
    r"list\(undefined\)": "use an array, as in np.zeros(count, np.int64)",
    r"unsupported NumPy function": "write it as a plain loop",
}
_LONGEST_CAUSE = 160


def refusal(report: str) -> str:
    """Numba's report runs from the innermost cause outwards, through every caller."""
    lines = [line.strip() for line in report.splitlines()]
    lines = [line for line in lines if line and not line.startswith("Failed in")]
    cause = " ".join(lines[: 2 if lines and lines[0].endswith(":") else 1])
    cause = cause.partition(" Raised from ")[0]
    shown = cause if len(cause) <= _LONGEST_CAUSE else f"{cause[: _LONGEST_CAUSE - 3]}..."
    for pattern, remedy in _REMEDIES.items():
        if found := re.search(pattern, cause):
            return f"Numba cannot compile this: {shown}\nRemedy: {found.expand(remedy)}."
    return f"Numba cannot compile this: {shown}"
