"""Prints the least seconds of each routine in each precision, through SciPy: every_routine.py N"""

import sys
import time
from collections.abc import Iterator
from typing import Any

# In place on Fortran-ordered arrays, so that SciPy copies nothing. `c` is fresh for each call.
CALLS = {
    "gemm": "f(1, a, b, 1, c, overwrite_c=1)",
    "symm": "f(1, a, b, 1, c, overwrite_c=1)",
    "hemm": "f(1, a, b, 1, c, overwrite_c=1)",
    "syrk": "f(1, a, 1, c, overwrite_c=1)",
    "herk": "f(1, a, 1, c, overwrite_c=1)",
    "syr2k": "f(1, a, b, 1, c, overwrite_c=1)",
    "her2k": "f(1, a, b, 1, c, overwrite_c=1)",
    "trmm": "f(1, a, c, overwrite_b=1)",
    "trsm": "f(1, a, c, overwrite_b=1)",
    "getrf": "f(c, overwrite_a=1)",
    "getrs": "f(a, pivots, c, overwrite_b=1)",
    "gesv": "f(c, x, overwrite_a=1)",
    "getri": "f(c, pivots, lwork=256 * len(c), overwrite_lu=1)",
    "potrf": "f(c, clean=0, overwrite_a=1)",
    "potrs": "f(a, c, overwrite_b=1)",
    "posv": "f(c, x, overwrite_a=1)",
    "trtrs": "f(a, c, overwrite_b=1)",
}
NAMES = [t + name for t in "sdcz" for name in CALLS if t in "cz" or not name.startswith("he")]


def operands(letter: str, n: int) -> dict[str, Any]:
    """A dominant diagonal makes `a` a valid triangle, factor and positive definite matrix."""
    import numpy

    dtype = dict(zip("sdcz", "fdFD", strict=True))[letter]
    b = numpy.asfortranarray(numpy.random.default_rng(1).random((n, n)), dtype)
    a = numpy.asfortranarray(b + n * numpy.eye(n), dtype)
    return {"a": a, "b": b, "c": a.copy("F"), "x": b[:, :1], "pivots": numpy.arange(n, dtype="i")}


def least_seconds(n: int) -> Iterator[float]:
    from scipy.linalg import blas, lapack  # type: ignore[import-untyped]

    for letter in "sdcz":
        variables = operands(letter, n)
        for name in (name for name in NAMES if name[0] == letter):
            variables["f"] = getattr(blas, name, None) or getattr(lapack, name)
            call = compile(CALLS[name[1:]], name, "eval")
            times: list[float] = []
            while len(times) < 3 or sum(times[1:]) < 0.05:
                variables["c"][...] = variables["a"]
                started = time.perf_counter()
                eval(call, variables)
                times.append(time.perf_counter() - started)
            yield min(times)


if __name__ == "__main__":
    print(*least_seconds(int(sys.argv[1])), sep="\n")
