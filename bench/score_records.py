"""Compares the primary records of two SAM files of the same reads, in input order.

Usage: python3 score_records.py BWA.sam OURS.sam

Prints a Markdown table, and fails if a target is missed. Misplaced reads are counted if the names
hold the reads' origins, as those of sample.py do.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from itertools import zip_longest
from typing import Iterator, NamedTuple

TOLERANCE = 20
OPERATION = re.compile(r"(\d+)(\D)")


class Record(NamedTuple):
    name: str
    flags: int
    contig: str
    position: int
    quality: int
    cigar: str

    def ends(self) -> tuple[int, int, int, int]:
        """Returns the first and the last position, with and without the clips."""
        operations = [(int(length), letter) for length, letter in OPERATION.findall(self.cigar)]
        last = self.position - 1 + sum(n for n, letter in operations if letter in "MD")
        before, after = (n if letter == "S" else 0 for n, letter in (operations[0], operations[-1]))
        return self.position - before, self.position, last, last + after

    def is_at(self, other: Record) -> bool:
        if self.contig != other.contig or (self.flags ^ other.flags) & 0x14:
            return False
        return self.position == other.position or any(
            abs(a - b) <= TOLERANCE for a, b in zip(self.ends(), other.ends())
        )

    def is_misplaced(self) -> bool:
        _, contig, *mates = self.name.split("!")
        origins = [int(origin) for origin in mates[self.flags >> 7 & 1].split(",")]
        return contig != self.contig or (
            self.position not in origins
            and all(abs(end - origin) > TOLERANCE for end in self.ends() for origin in origins)
        )


def primaries(path: str) -> Iterator[Record]:
    with open(path) as lines:
        for line in lines:
            if line[0] != "@":
                name, flags, contig, position, quality, cigar, _ = line.split("\t", 6)
                if not int(flags) & 0x900:
                    yield Record(name, int(flags), contig, int(position), int(quality), cigar)


def score(peer_path: str, own_path: str) -> list[tuple[str, str, str, bool]]:
    """Returns rows of a measure, bwa's value, ours, and whether ours meets its target."""
    counts: Counter[str] = Counter()
    for peer, own in zip_longest(primaries(peer_path), primaries(own_path)):
        if peer is None or own is None or peer.name != own.name:
            sys.exit(f"{peer_path} and {own_path} do not hold the same reads in the same order")
        if peer.quality >= 30:
            counts["sure"] += 1
            is_there = own.is_at(peer)
            counts["at the same place"] += is_there
            counts["with the same CIGAR"] += is_there and own.cigar == peer.cigar
            counts["at MAPQ 30 or more"] += own.quality >= 30
        if own.name.count("!") == 3:
            counts["of known origin"] += 1
            for aligner, record in (("peer", peer), ("own", own)):
                if record.quality >= 10 and record.is_misplaced():
                    counts[f"{aligner} 10"] += 1
                    counts[f"{aligner} 30"] += record.quality >= 30
    if not counts["sure"]:
        sys.exit(f"{peer_path} has no record with MAPQ 30 or more")
    rows = []
    for what, least in (
        ("at the same place", 0.998),
        ("with the same CIGAR", 0.995),
        ("at MAPQ 30 or more", 0.99),
    ):
        share = counts[what] / counts["sure"]
        measure = f"records that bwa gives MAPQ 30 or more, {what}"
        rows.append((measure, str(counts["sure"]), f"{share:.3%}", share >= least))
    for quality in (10, 30) if counts["of known origin"] else ():
        theirs, ours = counts[f"peer {quality}"], counts[f"own {quality}"]
        measure = f"misplaced reads at MAPQ {quality} or more"
        rows.append((measure, str(theirs), str(ours), ours <= 1.25 * theirs + 25))
    return rows


def report(rows: list[tuple[str, str, str, bool]]) -> None:
    print("| measure | bwa | warpwheel | target |\n|---|--:|--:|---|")
    for measure, theirs, ours, is_met in rows:
        print(f"| {measure} | {theirs} | {ours} | {'met' if is_met else 'MISSED'} |")
    sys.exit(0 if all(row[3] for row in rows) else 1)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    report(score(sys.argv[1], sys.argv[2]))
