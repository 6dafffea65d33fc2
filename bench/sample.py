"""Models the sequencing of a diploid sample whose variants are known.

Writes PREFIX_1.fq and PREFIX_2.fq, the SNPs and indels as PREFIX.vcf, and the large deletions and
inversions as PREFIX.sv.tsv. A pair's name is id!contig!ends of mate 1!ends of mate 2, where the
ends are positions in the reference. Some fragments are shorter than a read, which then runs into
the adapter, and some are sequenced twice.
"""

from __future__ import annotations

import argparse
import bisect
import math
import random
from dataclasses import dataclass
from pathlib import Path

ADAPTERS = ("AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC", "AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT")
COMPLEMENT = str.maketrans("ACGTN", "TGCAN")
SNPS_PER_BASE = 1e-3
INDELS_PER_BASE = 3e-4
SHORT_FRAGMENTS = 0.03
DUPLICATES = 0.05
ERRORS = {"F": 0.0003, ":": 0.003, ",": 0.08}


@dataclass
class Variant:
    """Replaces the reference from `begin` up to `end`, counted from 0, by `bases`."""

    kind: str
    begin: int
    end: int
    bases: str
    haplotypes: tuple[int, ...]


def reverse_complement(bases: str) -> str:
    return bases.translate(COMPLEMENT)[::-1]


def first_record(path: Path) -> tuple[str, str]:
    header, _, body = path.read_text().partition("\n")
    return header[1:].split()[0], body.partition(">")[0].replace("\n", "").upper()


def small_variant(rng: random.Random, reference: str, at: int) -> tuple[str, int, str]:
    """Returns the kind, the end and the new bases. An indel keeps the base at `at`, as in VCF."""
    if rng.random() < SNPS_PER_BASE / (SNPS_PER_BASE + INDELS_PER_BASE):
        return "SNP", at + 1, rng.choice([base for base in "ACGT" if base != reference[at]])
    length = rng.randint(1, 50) if rng.random() < 0.55 else rng.randint(1, 4)
    if rng.random() < 0.5:
        return "INDEL", at + 1 + length, reference[at]
    copied = reference[at + 1 : at + 1 + length]
    new = copied if rng.random() < 0.3 else "".join(rng.choices("ACGT", k=length))
    return "INDEL", at + 1, reference[at] + new


def choose_variants(rng: random.Random, reference: str, span: range, large: int) -> list[Variant]:
    large_starts = [span.start + len(span) * (2 * i + 1) // (2 * large) for i in range(large)]
    variants: list[Variant] = []
    at = span.start + 500
    while (at := at + int(rng.expovariate(SNPS_PER_BASE + INDELS_PER_BASE))) < span.stop - 500:
        if large_starts and at >= large_starts[0]:
            del large_starts[0]
            end = at + rng.randint(500, 4000)
            kind = "INV" if len(large_starts) % 2 else "DEL"
            bases = reverse_complement(reference[at:end]) if kind == "INV" else ""
        else:
            kind, end, bases = small_variant(rng, reference, at)
        if end < span.stop and set(reference[at - 100 : end + 100]) <= set("ACGT"):
            variants.append(Variant(kind, at, end, bases, rng.choice([(0,), (1,), (0, 1)])))
        at = end + 10
    return variants


class Haplotype:
    def __init__(self, reference: str, span: range, variants: list[Variant]) -> None:
        pieces = []
        self.starts = [0]
        self.origins: list[tuple[int, int]] = []  # each piece's first position, and its direction
        at = span.start
        for variant in [*variants, Variant("END", span.stop, span.stop, "", ())]:
            pieces += [reference[at : variant.begin], variant.bases]
            inverted = variant.kind == "INV"
            self.origins += [(at, 1), (variant.end - 1, -1) if inverted else (variant.begin, 0)]
            at = variant.end
        for piece in pieces:
            self.starts.append(self.starts[-1] + len(piece))
        self.bases = "".join(pieces)

    def origin(self, offset: int) -> int:
        """Returns the position in the reference, counted from 1."""
        piece = bisect.bisect_right(self.starts, offset) - 1
        first, direction = self.origins[piece]
        return first + direction * (offset - self.starts[piece]) + 1


class Sequencer:
    """Draws qualities that fall toward the 3' end, and errors that follow them."""

    def __init__(self, rng: random.Random, length: int) -> None:
        self.rng = rng
        self.length = length
        self.qualities = [
            "".join(rng.choices("F:,", (1, 0.05 + i / 1500, 0.01 + i / 2000))[0] for i in cycles)
            for cycles in [range(length)] * 500
        ]

    def read(self, insert: str, adapter: str) -> str:
        bases = list((insert + adapter).ljust(self.length, "G")[: self.length])
        qualities = self.rng.choice(self.qualities)
        highest = max(ERRORS.values())
        at = -1
        while (at := at + 1 + int(self.rng.expovariate(-math.log1p(-highest)))) < self.length:
            if self.rng.random() * highest < ERRORS[qualities[at]]:
                bases[at] = self.rng.choice([base for base in "ACGT" if base != bases[at]])
        return f"{''.join(bases)}\n+\n{qualities}\n"


def write_reads(
    rng: random.Random, prefix: str, contig: str, sample: list[Haplotype], depth: float, length: int
) -> None:
    sequencer = Sequencer(rng, length)
    pairs = int(depth * len(sample[0].bases) / (2 * length))
    with open(f"{prefix}_1.fq", "w") as firsts, open(f"{prefix}_2.fq", "w") as seconds:
        number = 0
        while number < pairs:
            haplotype = rng.choice(sample)
            is_short = rng.random() < SHORT_FRAGMENTS
            size = (
                rng.randint(40, length) if is_short else max(40, int(rng.gauss(2.7 * length, 70)))
            )
            begin = rng.randrange(len(haplotype.bases) - size)
            fragment = haplotype.bases[begin : begin + size]
            if not set(fragment) <= set("ACGT"):
                continue
            last, reach = begin + size - 1, min(size, length) - 1
            mates = [
                (fragment, (begin, begin + reach)),
                (reverse_complement(fragment), (last - reach, last)),
            ]
            rng.shuffle(mates)
            ends = "!".join(",".join(str(haplotype.origin(at)) for at in own) for _, own in mates)
            for _ in range(2 if rng.random() < DUPLICATES else 1):
                for file, (insert, _), adapter in zip((firsts, seconds), mates, ADAPTERS):
                    file.write(f"@{number}!{contig}!{ends}\n{sequencer.read(insert, adapter)}")
                number += 1


def write_truth(prefix: str, contig: str, reference: str, variants: list[Variant]) -> None:
    with open(f"{prefix}.vcf", "w") as small, open(f"{prefix}.sv.tsv", "w") as large:
        small.write(f"##fileformat=VCFv4.2\n##contig=<ID={contig},length={len(reference)}>\n")
        small.write("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n")
        for v in variants:
            if v.kind in ("DEL", "INV"):
                large.write(f"{contig}\t{v.begin}\t{v.end}\t{v.kind}\n")
            else:
                old = reference[v.begin : v.end]
                small.write(f"{contig}\t{v.begin + 1}\t.\t{old}\t{v.bases}\t.\t.\t.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path, help="FASTA, whose first record is sampled")
    parser.add_argument("prefix")
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--bases", type=int, default=5_000_000, help="the length of the region")
    parser.add_argument("--depth", type=float, default=20)
    parser.add_argument("--read-length", type=int, default=150)
    parser.add_argument("--large", type=int, default=20, help="large deletions and inversions")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rng = random.Random(given.seed)
    contig, reference = first_record(given.reference)
    span = range(given.start, min(len(reference), given.start + given.bases))
    if len(span) < 10_000 * max(given.large, 1) or not set("ACGT") & set(
        reference[span.start : span.stop]
    ):
        parser.error("the region needs 10,000 bases for each large variant")
    variants = choose_variants(rng, reference, span, given.large)
    sample = [
        Haplotype(reference, span, [v for v in variants if h in v.haplotypes]) for h in (0, 1)
    ]
    write_truth(given.prefix, contig, reference, variants)
    write_reads(rng, given.prefix, contig, sample, given.depth, given.read_length)


if __name__ == "__main__":
    main()
