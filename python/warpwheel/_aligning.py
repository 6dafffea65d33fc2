from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from . import _core
from ._arguments import Device, choice, natural, placement
from ._index import Index
from ._sequences import decoded, encoded, listed

#: Letters, (name, letters) or (name, letters, Phred+33 qualities), each a str or bytes.
Read = Any


class Alignment(NamedTuple):
    """A SAM record. As there, positions count from 1, and "*" and 0 stand for none."""

    name: str
    flag: int
    reference: str
    position: int
    mapq: int
    cigar: str
    mate_reference: str
    mate_position: int
    template_length: int
    sequence: str
    qualities: str
    tags: dict[str, int | str]

    @property
    def is_aligned(self) -> bool:
        """Whether the read has a place."""
        return not self.flag & 0x4

    @property
    def is_reverse(self) -> bool:
        """Whether that is on the reverse strand."""
        return bool(self.flag & 0x10)


def _parsed(line: str) -> Alignment:
    f = line.split("\t")
    tags: dict[str, int | str] = {t[:2]: int(t[5:]) if t[3] == "i" else t[5:] for t in f[11:]}
    return Alignment(
        f[0],
        int(f[1]),
        f[2],
        int(f[3]),
        int(f[4]),
        f[5],
        f[6],
        int(f[7]),
        int(f[8]),
        f[9],
        f[10],
        tags,
    )


def _fields_of(reads: Iterable[Read]) -> list[tuple[bytes, bytes, bytes]]:
    return [
        (
            encoded(name or b"", "a name"),
            encoded(letters, "a read"),
            encoded(rest[0] if rest else b"", "qualities"),
        )
        for name, letters, *rest in listed(reads, "reads", 3)
    ]


class Aligner:
    """Aligns batches of reads as `warpwheel align` does, and keeps the index on its device.

    The keywords stand for bowtie2's --local, presets, -k, --score-min, --fr, -I and -X.
    """

    def __init__(
        self,
        index: Index,
        *,
        local: bool = False,
        preset: Literal["very-fast", "fast", "sensitive", "very-sensitive"] = "sensitive",
        alignments: int = 0,
        min_score: str | None = None,
        orientation: Literal["fr", "rf", "ff"] = "fr",
        min_fragment: int = 0,
        max_fragment: int = 500,
        device: Device = None,
        threads: int = 0,
        memory: int | str | None = None,
    ) -> None:
        if not isinstance(index, Index):
            raise TypeError(f"index must be an Index, not {type(index).__name__}")
        self._lock = threading.Lock()
        self._core = _core.Aligner(
            index._core,
            bool(local),
            choice(preset, "preset", "very-fast", "fast", "sensitive", "very-sensitive"),
            natural(alignments, "alignments"),
            None if min_score is None else str(min_score),
            choice(orientation, "orientation", "fr", "rf", "ff"),
            natural(min_fragment, "min_fragment", natural(max_fragment, "max_fragment", 2**31) + 1),
            max_fragment,
            placement(device, threads, memory),
        )

    @property
    def header(self) -> str:
        """SAM's."""
        return decoded(self._core.header())

    def sam(self, reads: Iterable[Read], mates: Iterable[Read] | None = None) -> str:
        """SAM's lines for single reads, or for pairs. This is much faster than making records."""
        firsts, seconds = _fields_of(reads), _fields_of(() if mates is None else mates)
        if mates is not None and len(firsts) != len(seconds):
            raise ValueError(f"there are {len(firsts)} reads, but {len(seconds)} mates")
        with self._lock:
            return decoded(self._core.align(firsts, seconds))

    def align(self, reads: Iterable[Read], mates: Iterable[Read] | None = None) -> list[Alignment]:
        """The records in input order. A read is letters, (name, letters) or those and qualities."""
        return [_parsed(line) for line in self.sam(reads, mates).split("\n")[:-1]]


def align(
    index: Index, reads: Iterable[Read], mates: Iterable[Read] | None = None, **options: Any
) -> list[Alignment]:
    """One batch, with Aligner's keywords, `device` among them."""
    return Aligner(index, **options).align(reads, mates)
