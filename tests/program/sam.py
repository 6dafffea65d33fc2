"""Reads SAM, and works out from the reference what each record should say."""

import re
from typing import NamedTuple


class Scores(NamedTuple):
    match: int = 0
    most: int = 6
    least: int = 2
    n: int = 1
    deletion: tuple = (5, 3)
    insertion: tuple = (5, 3)


class Record:
    def __init__(self, line):
        self.fields = line.split("\t")
        self.name, flag, self.contig, position, quality, self.cigar = self.fields[:6]
        self.flag, self.position, self.quality = int(flag), int(position), int(quality)
        self.bases, self.qualities = self.fields[9:11]
        tags = [tag.split(":", 2) for tag in self.fields[11:]]
        self.tags = {name: int(value) if kind == "i" else value for name, kind, value in tags}
        self.is_aligned = not self.flag & 4

    def recomputed_tags(self, reference, scores):
        sequence = reference[self.contig]
        at, offset, run, md = self.position - 1, 0, 0, ""
        tags = dict.fromkeys(["AS", "XN", "XM", "XO", "XG"], 0)
        for digits, operator in re.findall(r"(\d+)(\D)", self.cigar):
            length = int(digits)
            if operator in "ID":
                first, each = scores.deletion if operator == "D" else scores.insertion
                tags["AS"] -= first + each * length
                tags["XO"] += 1
                tags["XG"] += length
            if operator == "D":
                md, run = f"{md}{run}^{sequence[at : at + length]}", 0
            for i in range(length if operator in "M=X" else 0):
                own, other = self.bases[offset + i], sequence[at + i]
                is_match = own == other != "N"
                assert operator == "M" or is_match == (operator == "=")
                quality = min(ord(self.qualities[offset + i]) - 33, 40)
                penalty = scores.least + (scores.most - scores.least) * quality // 40
                penalty = scores.n if "N" in (own, other) else penalty
                tags["AS"] += scores.match if is_match else -penalty
                tags["XM"] += not is_match
                md, run = (md, run + 1) if is_match else (f"{md}{run}{other}", 0)
            at += length * (operator in "MD=X")
            offset += length * (operator != "D")
        assert offset == len(self.bases) and self.position >= 1 and at <= len(sequence)
        tags["XN"] = sequence[self.position - 1 : at].count("N")
        return {**tags, "NM": tags["XM"] + tags["XG"], "MD": f"{md}{run}"}


def records_of(text):
    return [Record(line) for line in text.decode().splitlines() if not line.startswith("@")]
