from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._arguments import natural
from ._sequences import encoded


def _two(value: int | tuple[int, int], name: str) -> tuple[int, int]:
    first, second = value if isinstance(value, (tuple, list)) else (value, value)
    return natural(first, name, 2**31), natural(second, name, 2**31)


@dataclass(frozen=True)
class Mem:
    """The settings of `warpwheel mem`. As the keyword `mem`, it selects bwa mem's behaviour.

    A penalty that is None has bwa's default times `match`. Two values are for a deletion and an
    insertion, or for the 5' and the 3' end. `insert_sizes` holds the one to four numbers of -I;
    without it, each call infers them from its own first pairs.
    """

    match: int = 1  #: -A
    mismatch: int | None = None  #: -B
    gap_open: int | tuple[int, int] | None = None  #: -O
    gap_extend: int | tuple[int, int] | None = None  #: -E
    clip: int | tuple[int, int] | None = None  #: -L
    unpaired: int | None = None  #: -U
    min_score: int | None = None  #: -T
    seed_length: int = 19  #: -k
    longest_gap: int = 100  #: -w
    insert_sizes: Sequence[float] = ()  #: -I
    rescue: bool = True  #: False for -S
    pair: bool = True  #: False for -P
    report_all: bool = False  #: -a
    five_prime_primary: bool = False  #: -5
    keep_part_qualities: bool = False  #: -q
    soft_clips: bool = False  #: -Y
    parts_are_secondary: bool = False  #: -M
    listed_hits: int | tuple[int, int] = (5, 200)  #: -h
    alt_contigs: Sequence[str] = ()  #: besides those of INDEX.alt, which align_file reads
    read_alt_file: bool = True  #: False for -j

    def _fields(self) -> _core._Mem:
        match = natural(self.match, "match", 1001)

        def scaled(name: str, default: int) -> tuple[int, int]:
            value = getattr(self, name)
            return _two(default * match if value is None else value, name)

        if len(self.insert_sizes) > 4 or not all(0 <= size < 2**31 for size in self.insert_sizes):
            raise ValueError("insert_sizes takes up to four numbers without a sign")
        if isinstance(self.alt_contigs, (str, bytes)):
            raise TypeError("alt_contigs must be a list of names")
        return (
            (
                match,
                scaled("mismatch", 4)[0],
                *scaled("gap_open", 6),
                *scaled("gap_extend", 1),
                *scaled("clip", 5),
                scaled("unpaired", 17)[0],
                scaled("min_score", 30)[0],
            ),
            (
                natural(self.seed_length, "seed_length", 2**31),
                natural(self.longest_gap, "longest_gap", 2**31),
                *_two(self.listed_hits, "listed_hits"),
            ),
            (
                bool(self.rescue),
                bool(self.pair),
                bool(self.report_all),
                bool(self.five_prime_primary),
                bool(self.keep_part_qualities),
                bool(self.soft_clips),
                bool(self.parts_are_secondary),
                bool(self.read_alt_file),
            ),
            [float(size) for size in self.insert_sizes],
            [encoded(name, "an ALT contig") for name in self.alt_contigs],
        )
