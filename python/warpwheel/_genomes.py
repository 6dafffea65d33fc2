from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from . import _core
from ._arguments import Device, choice, natural, placement
from ._sequences import Records, Rules, named


@dataclass(frozen=True)
class GenomeAlignment:
    """One alignment of align_genomes.

    Records go by their numbers. Ranges count from 0, exclude their end, and lie on the forward
    strands. The CIGAR runs along the rising reference. `errors` counts the columns of unequal
    letters and of gaps, and `equal_unknown` those of equal letters other than A, C, G and T.
    """

    query: int
    query_begin: int
    query_end: int
    reference: int
    reference_begin: int
    reference_end: int
    reverse: bool
    columns: int
    errors: int
    equal_unknown: int
    cigar: str


def align_genomes(
    reference: Records,
    queries: Records,
    *,
    mode: Literal["maxmatch", "mumreference", "mum"] = "mumreference",
    strands: Literal["forward", "reverse", "both"] = "both",
    min_match: int = 20,
    max_gap: int = 90,
    diagonal_difference: int = 5,
    diagonal_factor: float = 0.12,
    min_cluster: int = 65,
    break_length: int = 200,
    min_alignment: int = 0,
    extend: bool = True,
    optimize: bool = True,
    simplify: bool = True,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> list[GenomeAlignment]:
    """The alignments of nucmer, in its order. Both sides are as Index.build takes them."""
    lengths = {
        "min_match": min_match,
        "max_gap": max_gap,
        "diagonal_difference": diagonal_difference,
        "min_cluster": min_cluster,
        "break_length": break_length,
        "min_alignment": min_alignment,
    }
    rows = _core.align_genomes(
        named(reference, "reference", rules=Rules.PEERS),
        named(queries, "queries", rules=Rules.PEERS),
        choice(mode, "mode", "maxmatch", "mumreference", "mum"),
        choice(strands, "strands", "forward", "reverse", "both"),
        [natural(value, name) for name, value in lengths.items()],
        float(diagonal_factor),
        bool(extend),
        bool(optimize),
        bool(simplify),
        placement(device, threads, memory),
    )
    return [GenomeAlignment(*row) for row in rows]
