"""Calls the variants of a sample from two aligners' records, and scores the calls.

Usage: python3 score_calls.py REFERENCE.fa PREFIX BWA.sam OURS.sam

PREFIX is that of sample.py. Prints a Markdown table, and fails if a target is missed. Needs
samtools, bcftools and delly. Scratch files go to $TMPDIR.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

import score_records

LEAST_QUALITY = 20


def run(script: str, *arguments: object) -> list[list[str]]:
    """Runs a pipeline, in which the arguments are $1 and so on. Returns its lines' fields."""
    command = ["bash", "-euo", "pipefail", "-c", script, "bash", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{script}\n{result.stderr}")
    return [line.split("\t") for line in result.stdout.splitlines()]


def normalized(reference: Path, vcf: object, selection: str) -> set[tuple[str, ...]]:
    script = r"""bcftools norm -Ou -m -any -f "$1" "$2" |
        bcftools query -i "$3" -f '%CHROM\t%POS\t%REF\t%ALT\n'"""
    return set(map(tuple, run(script, reference, vcf, selection)))


def exact_breakpoints(reference: Path, prefix: str, bam: Path) -> int:
    """Counts the large variants that delly places by split reads, to within their microhomology."""
    bcf = bam.with_suffix(".sv.bcf")
    script = r"""delly call -g "$1" -o "$3" "$2" >&2
        bcftools query -i PRECISE=1 -f '%CHROM\t%POS\t%END\t%SVTYPE\t%HOMLEN\n' "$3" """
    calls = run(script, reference, bam, bcf)
    return sum(
        any(
            (contig, kind) == (call[0], call[3])
            and max(abs(int(begin) - int(call[1])), abs(int(end) - int(call[2])))
            <= int(call[4]) + 2
            for call in calls
        )
        for contig, begin, end, kind in map(
            str.split, Path(f"{prefix}.sv.tsv").read_text().splitlines()
        )
    )


def count_errors(reference: Path, prefix: str, sam: str, bam: Path) -> dict[str, int]:
    calls = bam.with_suffix(".bcf")
    script = """samtools fixmate -m -u "$2" - | samtools sort -u -T "$3" - | samtools markdup - "$3"
        samtools index "$3"
        bcftools mpileup -Ou -f "$1" "$3" | bcftools call -mv -Ob -o "$4" """
    run(script, reference, sam, bam, calls)
    truth = normalized(reference, f"{prefix}.vcf", "POS>0")
    called = normalized(reference, calls, f"QUAL>={LEAST_QUALITY}")
    counts = {}
    for kind, is_indel in (("SNPs", False), ("indels", True)):
        real, found = (
            {v for v in variants if (len(v[2]) != len(v[3])) == is_indel}
            for variants in (truth, called)
        )
        counts[f"{kind} missed, of {len(real)}"] = len(real - found)
        counts[f"false {kind}"] = len(found - real)
    return counts


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    prefix, sams = sys.argv[2], sys.argv[3:]
    with tempfile.TemporaryDirectory() as folder:
        reference = Path(folder, "reference.fa")  # its index is then a scratch file too
        reference.symlink_to(Path(sys.argv[1]).resolve())
        run('samtools faidx "$1"', reference)
        bams = [Path(folder, name) for name in ("bwa.bam", "ours.bam")]
        theirs, ours = (count_errors(reference, prefix, *files) for files in zip(sams, bams))
        by_bwa, by_us = (exact_breakpoints(reference, prefix, bam) for bam in bams)
    rows = [(k, str(theirs[k]), str(ours[k]), ours[k] <= 1.05 * theirs[k] + 5) for k in theirs]
    large = len(Path(f"{prefix}.sv.tsv").read_text().splitlines())
    measure = f"large variants that delly places exactly, of {large}"
    rows.append((measure, str(by_bwa), str(by_us), by_us >= 0.95 * by_bwa))
    score_records.report(rows + score_records.score(*sams))


if __name__ == "__main__":
    main()
