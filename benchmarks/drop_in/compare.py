#!/usr/bin/env python3
"""Times unmodified programs with and without the drop-in, and prints docs/drop-in.md's tables."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import every_routine

HERE = Path(__file__).parent
PYTHON_CALLS = ["A @ B", "numpy.linalg.solve(A, B[0])", "scipy.linalg.lu_factor(A)"]

Command = list[str]


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def best_of(rounds: int, commands: list[Command], calls: int = 1) -> list[list[float]]:
    """For each command and call. The commands take turns, so a busy spell falls on all alike."""
    times = [[output_of(c).split()[-calls:] for c in commands] for _ in range(rounds)]
    return [
        [min(map(float, samples)) for samples in zip(*runs, strict=True)]
        for runs in zip(*times, strict=True)
    ]


def under_nvblas(library: str, program: Command) -> float:
    """At the best of its settings."""
    times = []
    for tile, pinning in itertools.product((2048, 4096, 8192), ("", "NVBLAS_AUTOPIN_MEM_ENABLED")):
        with tempfile.NamedTemporaryFile("w") as config:
            config.write("NVBLAS_LOGFILE /dev/null\nNVBLAS_CPU_BLAS_LIB libblas.so.3\n")
            config.write(f"NVBLAS_GPU_LIST ALL\nNVBLAS_TILE_DIM {tile}\n{pinning}\n")
            config.flush()
            preload = ["env", f"NVBLAS_CONFIG_FILE={config.name}", f"LD_PRELOAD={library}"]
            times += best_of(1, [preload + program])[0]
    return min(times)


def through_api(tree: Path, n: int) -> float:
    runs = output_of([str(tree / "bin/tessera-gemm"), "-n", str(n), "--repeat", "5", "--json"])
    return min(float(json.loads(line)["seconds"]) for line in runs.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", choices=("c", "python", "routines", "umfpack"))
    parser.add_argument("sizes", type=int, nargs="+", help="n, or for umfpack the nodes a side")
    parser.add_argument("--tree", type=Path, default=Path("build"), help="built or installed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--nvblas", metavar="LIBRARY", help="for c: also NVBLAS, and our C++ API")
    given = parser.parse_args()
    octave = ["octave", "--no-history", "--no-window-system"]
    calls, program = {
        "c": (["dgemm_"], [str(given.tree / "libexec/plain-product")]),
        "python": (PYTHON_CALLS, [sys.executable, str(HERE / "python_calls.py"), *PYTHON_CALLS]),
        "routines": (every_routine.NAMES, [sys.executable, every_routine.__file__]),
        "umfpack": (["UMFPACK"], [*octave, str(HERE / "finite_elements.m")]),
    }[given.program]

    titles = ["call", "n", "seconds alone", "with Tessera", "speed-up"]
    titles += ["under NVBLAS", "C++ API"] if given.nvblas else []
    print("|", " | ".join(titles), f"|\n{'|---' * len(titles)}|")
    for n in given.sizes:
        command = [*program, str(n)]
        run = os.fspath(given.tree / "bin/tessera-run")
        times = best_of(given.rounds, [command, [run, *command]], len(calls))
        for call, alone, ours in zip(calls, *times, strict=True):
            cells = [f"`{call}`", str(n), f"{alone:.4g}", f"{ours:.4g}", f"{alone / ours:.3f}"]
            if given.nvblas:
                cells += [f"{under_nvblas(given.nvblas, command):.4g}"]
                cells += [f"{through_api(given.tree, n):.4g}"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
