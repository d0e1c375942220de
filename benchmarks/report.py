#!/usr/bin/env python3
"""Rewrites the tables and the plot of docs/performance.md from the output of suite.py."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
ELEMENT_BYTES = {"s": 4, "d": 8, "c": 8, "z": 16}
Row = dict[str, Any]


@dataclass
class Contest:
    """One problem's rows: Tessera's, its peers' and the bounds."""

    command: str
    peak_bytes: int
    rows: dict[str, Row]

    @property
    def ours(self) -> Row:
        return self.rows["Tessera"]

    @property
    def peers(self) -> list[Row]:
        return [row for name, row in self.rows.items() if not name.startswith(("Tessera", "bound"))]

    @property
    def bound(self) -> float | None:
        rates = [row["gflops"] for name, row in self.rows.items() if name.startswith("bound")]
        return min(rates, default=None)

    @property
    def problem(self) -> str:
        """The command without its lists of sizes, and this problem's sizes."""
        words = re.sub(
            r" (-[mnk]|--peers|--repeat) \S+|bench | --first-call", "", f" {self.command}"
        ).strip()
        sizes = [self.ours["m"], self.ours["n"], self.ours.get("k", 0)]
        if self.ours["routine"].endswith("batch"):
            return f"`{words}` {sizes[2]} items from {sizes[0]} to {sizes[1]}"
        shape = sizes[0] if sizes[0] == sizes[1] and sizes[2] in (0, sizes[0]) else None
        if shape is not None and (sizes[2] == 0 or self.ours["routine"] not in ("lu", "getrs")):
            return f"`{words}` {shape}"
        return f"`{words}` " + " × ".join(str(size) for size in sizes if size)


def read_contests(lines: list[str]) -> dict[str, list[Contest]]:
    sections: dict[str, list[Contest]] = defaultdict(list)
    for result in map(json.loads, lines):
        if result["status"] != 0:
            raise SystemExit(f"{result['command']} ended with status {result['status']}")
        problems: dict[tuple[int, ...], dict[str, Row]] = defaultdict(dict)
        for row in result["rows"]:
            problems[row["m"], row["n"], row.get("k")][row.get("library", "Tessera")] = row
        sections[result["section"]] += [
            Contest(result["command"], result["peak_bytes"], rows) for rows in problems.values()
        ]
    return sections


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:#.3g}".rstrip(".") + f" {unit}"


def cells(section: str, contest: Contest) -> dict[str, str]:
    ours = contest.ours
    row = {
        "problem": contest.problem,
        "time": duration(ours["seconds"]),
        "TFLOP/s": f"{ours['gflops'] / 1e3:#.3g}",
    }
    if best := max(contest.peers, key=lambda peer: peer["gflops"], default=None):
        row["best peer"] = best["library"]
        row["its time"] = duration(best["seconds"])
        row["ratio"] = f"{ours['ratio']:.2f}" + (" (a loss)" if ours["ratio"] < 1 else "")
    if section == "small":
        del row["TFLOP/s"]
    elif contest.bound:
        row["of the bound"] = f"{ours['gflops'] / contest.bound:.0%}"
    if first := contest.rows.get("Tessera, first call"):
        row["first call"] = duration(first["seconds"])
    if section in ("streaming", "huge"):
        matrices = 3 if ours["routine"] == "gemm" else 1
        data = matrices * ours["m"] * ours["n"] * ELEMENT_BYTES[ours["type"]]
        row["extra host memory"] = f"{(contest.peak_bytes - data) / 2**20:.0f} MiB"
    return row


def ratios_by_type(contests: list[Contest]) -> list[dict[str, str]]:
    """A row for each routine, whose cells list the ratios by size."""
    ratios: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for ours in (contest.ours for contest in contests):
        ratios[ours["routine"]][ours["type"]].append(f"{ours['ratio']:.2f}")
    return [
        {"routine": f"`{routine}`"} | {letter: ", ".join(cell) for letter, cell in row.items()}
        for routine, row in ratios.items()
    ]


def table(section: str, contests: list[Contest]) -> Iterator[str]:
    if section == "every-routine":
        rows = ratios_by_type(contests)
    else:
        rows = [cells(section, contest) for contest in contests]
    titles = list(sorted(rows, key=len)[-1])
    yield f"| {' | '.join(titles)} |\n|{'---|' * len(titles)}\n"
    for row in rows:
        yield f"| {' | '.join(row.get(title, '') for title in titles)} |\n"


def plot(contests: list[Contest]) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tessera"})
    figure = Figure(figsize=(10, 4), layout="constrained")
    colours: dict[str, str] = {}
    for index, (routine, title) in enumerate({"gemm": "GEMM", "lu": "LU"}.items(), start=1):
        axes = figure.add_subplot(1, 2, index, title=title, xlabel="n", ylabel="TFLOP/s")
        own = [contest for contest in contests if contest.ours["routine"] == routine]
        sizes = [contest.ours["n"] for contest in own]
        bounds = [(contest.bound or 0) / 1e3 for contest in own]
        axes.plot(sizes, bounds, "k:", label="hardware's bound")
        for name in dict.fromkeys(row["library"] for c in own for row in [c.ours, *c.peers]):
            rows = [contest.rows[name] for contest in own if name in contest.rows]
            points = [row["n"] for row in rows], [row["gflops"] / 1e3 for row in rows]
            colour = colours.setdefault(name, f"C{len(colours)}")
            width = 3 if name == "Tessera" else 1
            axes.plot(*points, "o-", label=name, color=colour, linewidth=width)
        axes.set_xscale("log", base=2)
        axes.set_xticks(sizes, map(str, sizes))
        axes.set_ylim(bottom=0)
        axes.legend(frameon=False)
    figure.savefig(DOCS / "performance.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="tables of sections not in it stay as they are")
    sections = read_contests(parser.parse_args().results.read_text().splitlines())

    page = (DOCS / "performance.md").read_text()
    for section, contests in sections.items():
        before, marker, after = page.partition(f"<!-- {section} -->\n")
        page = (
            before + marker + "".join(table(section, contests)) + re.sub(r"\A(\|.*\n)*", "", after)
        )
    (DOCS / "performance.md").write_text(page)
    if "square" in sections:
        plot(sections["square"])


if __name__ == "__main__":
    main()
