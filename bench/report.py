"""Turns the benchmark's TSV into Markdown tables on standard output, and a chart."""

from __future__ import annotations

import argparse
import csv
import math
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from statistics import geometric_mean

JOBS = {
    "bwt-pinned": ("BWT, pinned", "#1b6ca8"),
    "bwt-pageable": ("BWT, pageable", "#7fb7dd"),
    "sa-device": ("suffix array", "#2e8b57"),
    "unbwt-pinned": ("inverse", "#d9822b"),
}
# Texts of high entropy or with short repeats. They get a table of their own, outside the mean.
OTHER_TEXTS = {"noise", "tokens", "webtext1g"}


@dataclass
class Workload:
    name: str
    length: int
    ours: dict[str, float] = field(default_factory=dict)
    theirs: dict[str, float] = field(default_factory=dict)

    def ratio(self, job: str) -> float:
        return self.theirs[job] / self.ours[job]


def read(path: Path) -> list[Workload]:
    workloads: dict[str, Workload] = {}
    with path.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            name = row["workload"].removesuffix(".jsonl")
            workload = workloads.setdefault(name, Workload(name, int(row["bytes"])))
            workload.ours[row["measure"]] = float(row["warpwheel"])
            workload.theirs[row["measure"]] = float(row["peer"] or "nan")
    return list(workloads.values())


def short(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(rows[0]) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], rule, *rows[1:]])


def times_table(workloads: list[Workload], with_mean: bool) -> str:
    rows = [["workload", "MB", *(title for title, _ in JOBS.values())]]
    for w in workloads:
        cells = [f"{short(w.ours[j])} / {short(w.theirs[j])} = **{w.ratio(j):.2f}**" for j in JOBS]
        rows.append([w.name.replace("edge:", ""), f"{w.length / 1e6:.0f}", *cells])
    if with_mean:
        means = [geometric_mean(w.ratio(job) for w in workloads) for job in JOBS]
        rows.append(["geometric mean", "", *(f"**{mean:.2f}**" for mean in means)])
    return table(rows)


def limits_table(workloads: list[Workload]) -> str:
    rows = [["workload", "PCIe limit, ms", "BWT / limit", "inverse / limit", "bytes per symbol"]]
    for w in workloads:
        limit = w.ours["pcie"]
        over = [f"{w.ours[job] / limit:.1f}" for job in ("bwt-pinned", "unbwt-pinned")]
        rows.append([w.name, short(limit), *over, f"{w.ours['device-bytes'] / w.length:.2f}"])
    return table(rows)


def chart(workloads: list[Workload]) -> str:
    left, width, top, row = 90, 600, 44, 40
    bottom = top + row * len(workloads)
    doublings = max(math.ceil(math.log2(w.ratio(job))) for w in workloads for job in JOBS)

    def x_of(ratio: float) -> float:
        return left + width * math.log2(ratio) / max(doublings, 1)

    def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    def bar(x: float, y: float, length: float, height: int, colour: str) -> str:
        return f'<rect x="{x:.0f}" y="{y}" width="{length:.0f}" height="{height}" fill="{colour}"/>'

    parts = [bar(0, 0, 720, bottom + 44, "white")]
    for power in range(doublings + 1):
        parts.append(bar(x_of(2**power), top - 6, 1, bottom - top + 4, "#d5d5d5"))
        parts.append(text(x_of(2**power), bottom + 14, f"{2**power}×"))
    parts.append(text(left + width / 2, bottom + 34, "speed relative to libcubwt"))
    for j, (job, (title, colour)) in enumerate(JOBS.items()):
        parts.append(bar(left + 150 * j, 12, 12, 12, colour))
        parts.append(text(left + 150 * j + 18, 22, title, "start"))
        for i, w in enumerate(workloads):
            start, end = sorted((left, x_of(w.ratio(job))))
            parts.append(bar(start, top + row * i + 8 * j, end - start, 7, colour))
    parts += [text(left - 8, top + row * i + 20, w.name, "end") for i, w in enumerate(workloads)]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 44}" '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    workloads = read(arguments.results)
    edges = [w for w in workloads if w.name.startswith("edge:")]
    others = [w for w in workloads if w.name in OTHER_TEXTS]
    core = [w for w in workloads if w not in edges + others]
    if core:
        print(times_table(core, with_mean=True))
    if others or edges:
        print(times_table(others + edges, with_mean=False))
    if core or others:
        print(limits_table(core + others))
        if arguments.chart:
            arguments.chart.write_text(chart(core + others), encoding="utf-8")


if __name__ == "__main__":
    main()
