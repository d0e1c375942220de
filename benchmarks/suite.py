#!/usr/bin/env python3
"""Runs the benchmarks of docs/performance.md, and prints their results for report.py."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

SMALL = "-n 4,16,64,128,256,511 --cpus 1 --gpus 0 --repeat 3"
ROUTINES = "gemm symm hemm syrk herk syr2k her2k trmm trsm lu getrs potrf getri"

# Each command starts with the name of a program, or with `taskset CPUS`.
SECTIONS: dict[str, list[str]] = {
    "square": ["bench lu -n 2048:32768", "bench gemm -n 2048:32768"],
    "every-routine": [
        f"bench {routine} --type {letter} -n 101,1001,5003"
        for routine in ROUTINES.split()
        for letter in ("cz" if routine.startswith("he") else "sdcz")
    ],
    "odd": [
        f"bench {routine} {sizes} --peers none"
        for routine in ("gemm", "lu")
        for sizes in (
            "-n 5000,5120,12345,12288 --repeat 3",
            "-n 12288 --pad 1 --repeat 3",
            "-n 30001,30720",
        )
    ],
    "shapes": [
        "bench gemm -n 8192 --transa t",
        "bench gemm -n 8192 --transb t",
        "bench gemm -n 8192 --beta 0",
        "bench gemm -m 20000 -n 20000 -k 1500",
        # Threaded OpenBLAS 0.3.30 crashes on some very wide matrices.
        "bench gemm -m 130000,2000,2000 -n 2000,130000,2000 -k 2000,2000,130000 --peers gpu",
        "bench lu -m 60000,4500 -n 4500,60000 --peers gpu",
        "bench lu -n 12000 -k 1,100,12000",
    ],
    "structured": [
        f"bench {routine} -n 8192,20000"
        for routine in ("symm", "syrk", "syr2k", "trmm", "trsm", "potrf", "getri")
    ]
    + [f"bench {routine} --type c -n 8192,20000" for routine in ("hemm", "herk", "her2k")],
    "mirrored": [
        f"bench {routine} --mirrored -n 11111"
        for routine in ("symm", "syrk", "trmm", "trsm", "potrf")
    ],
    "resident": [f"bench {routine} -n 8192,32768 --memory resident" for routine in ("gemm", "lu")],
    "batches": [
        f"bench {routine}-batch -n 2000,900,300,64 -k 200,500,2000,20000"
        for routine in ("gemm", "gesv")
    ],
    "getrs": ["bench getrs -n 10000 -k 1,100,10000"],
    "precisions": [
        f"bench {routine} --type {letter} -n {sizes}"
        for routine, by_letter in {
            "gemm": {"s": "3000,10000", "c": "3000,7000", "z": "3000,7000"},
            "lu": {"s": "3000,14000", "c": "3000,10000", "z": "3000,10000"},
        }.items()
        for letter, sizes in by_letter.items()
    ],
    "pinned": [f"bench {routine} -n 8192:32768 --memory pinned" for routine in ("gemm", "lu")],
    "streaming": [
        "bench gemm -n 32768 --peers none",
        "bench gemm -n 32768 --gpu-memory 6G --peers none",
        "bench lu -n 32768 --peers none",
        "bench lu -n 32768 --gpu-memory 2G --peers none",
    ],
    "huge": ["lu -n 105000"],
    "cpu": [
        "bench gemm -n 2048,8192 --gpus 0",
        "bench lu -n 2048,8192 --gpus 0 --repeat 2",
        "taskset 0-1 bench gemm -n 2048,4096 --gpus 0",
        "taskset 0-1 bench lu -n 2048,4096 --gpus 0",
    ],
    "small": [
        f"bench gemm {SMALL}",
        f"bench lu {SMALL}",
        "bench gemm -n 512,700,1024",
        "bench lu -n 512,700,1024",
    ],
    "four-cores": [f"taskset 0-3 bench {routine} -n 4096,16384" for routine in ("gemm", "lu")],
    "first-call": [f"bench {name} -n 4096 --first-call --peers none" for name in ("gemm", "lu")],
}


def run(command: str, programs: Path, openblas: str) -> dict[str, object]:
    words = command.split()
    prefix = ["taskset", "-c", words[1]] if words[0] == "taskset" else []
    program, *flags = words[2:] if prefix else words
    if program == "bench":
        flags += ["--openblas", openblas]
    arguments = [*prefix, str(programs / f"tessera-{program}"), *flags, "--json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        rows = [json.loads(line) for line in process.stdout or []]
        _, status, usage = os.wait4(process.pid, 0)
    return {
        "command": command,
        "status": os.waitstatus_to_exitcode(status),
        "peak_bytes": usage.ru_maxrss * 1024,
        "rows": rows,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[1] / "build/bin")
    parser.add_argument("--openblas", default="libopenblas.so.0", help="as for tessera-bench")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")

    failed = False
    for section in options.sections or SECTIONS:
        for command in SECTIONS[section]:
            result = run(command, options.programs, options.openblas)
            print(json.dumps({"section": section, **result}), flush=True)
            failed |= result["status"] != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
