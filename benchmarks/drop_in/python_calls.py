"""Prints the median seconds of each NumPy or SciPy call: python_calls.py CALL... N"""

import statistics
import sys
import timeit

SETUP = """
import numpy, scipy.linalg
A, B = numpy.random.default_rng(1).random((2, {n}, {n}))
"""


def median_seconds(timer: timeit.Timer, batch: int) -> float:
    # The first call may load a library, so it counts only if it is so slow that this cannot matter.
    first = timer.timeit(batch)
    times = [first] if first > 8 else []
    while len(times) < 11 and sum(times) < 2:
        times.append(timer.timeit(batch))
    return statistics.median(times) / batch


if __name__ == "__main__":
    n = int(sys.argv[-1])
    matrices: dict[str, object] = {}
    exec(SETUP.format(n=n), matrices)
    batch = max(1, int(3e8 / (n**3 + 1e5)))
    for call in sys.argv[1:-1]:
        print(median_seconds(timeit.Timer(call, globals=matrices), batch))
