"""Runs every command on a tenth of its input and on all of it, under one memory budget.

Usage: python3 tenfold.py PROGRAM BUDGET_IN_MIB GENOME.fa READS.fq [OPTION...]

Prints a Markdown table, and fails if working memory passes the budget. The options, such as
--device cpu, go to every command. Scratch files go to $TMPDIR.
"""

from __future__ import annotations

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

COMMANDS = [
    "sa genome -o out",
    "bwt genome -o transform",
    "unbwt transform -o out",
    "bwt genome -o /dev/null --block-size 900kB",
    "index genome -o index",
    "index genome -o index --format bwa",
    "index genome -o index --format bowtie2",
    "set-bwt reads -o out --forward-only --format fmd",
    # The reads grow, and their reference does not.
    "count ../whole/index reads -o /dev/null",
    "locate ../whole/index reads -o /dev/null --max-hits 10",
    "align -x ../whole/index reads -S /dev/null",
    "mummer ../tenth/genome reads -o /dev/null",
]


def write_tenth(source: Path, target: Path) -> None:
    with source.open("rb") as lines:
        records_of_four = sum(1 for _ in lines) // 40
        lines.seek(0)
        with target.open("wb") as tenth:
            tenth.writelines(itertools.islice(lines, 4 * records_of_four))


def stats_of(command: list[str], folder: Path) -> Any:
    subprocess.run([*command, "--quiet", "--stats", "stats"], cwd=folder, check=True)
    return json.loads((folder / "stats").read_text())


def main(program: str, budget: str, genome: str, reads: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tenth, whole = Path(scratch, "tenth"), Path(scratch, "whole")
        for folder in tenth, whole:
            folder.mkdir()
        for name, path in ("genome", genome), ("reads", reads):
            (whole / name).symlink_to(os.path.abspath(path))
            write_tenth(Path(path), tenth / name)
        print("| command | seconds | ratio | working MiB | resident MiB |\n|---|--:|--:|--:|--:|")
        for line in COMMANDS:
            command = [os.path.abspath(program), *line.split(), "--memory", f"{budget}M", *options]
            runs = [stats_of(command, folder) for folder in (tenth, whole)]
            seconds = [run["seconds"] for run in runs]
            working, resident = (
                [run["peak_memory"][kind] / 2**20 for run in runs]
                for kind in ("working_bytes", "host_bytes")
            )
            print(
                f"| `{line}` | {seconds[0]:.2f}, {seconds[1]:.2f} | {seconds[1] / seconds[0]:.1f} "
                f"| {working[0]:.0f}, {working[1]:.0f} | {resident[0]:.0f}, {resident[1]:.0f} |",
                flush=True,
            )
            if max(working) > int(budget):
                sys.exit(f"{line}: it passed its budget")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) >= 5 else sys.exit(__doc__)
