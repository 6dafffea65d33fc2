from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Union

from . import _core
from ._arguments import Device, Placement, choice, natural, placement
from ._index import Index
from ._lock import ForkAwareLock
from ._mem import Mem
from ._sequences import Path, decoded, encoded, listed, system_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: A file, or for each read its letters, (name, letters) or (name, letters, Phred+33 qualities).
Reads = Union[Iterable[Any], "os.PathLike[str]"]
Preset = Literal["very-fast", "fast", "sensitive", "very-sensitive"]
Orientation = Literal["fr", "rf", "ff"]


class _Options(Placement, total=False):
    local: bool
    preset: Preset
    alignments: int
    min_score: str | None
    orientation: Orientation
    min_fragment: int
    max_fragment: int
    mem: Mem | None
    phred: Literal[33, 64] | None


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
    tags: dict[str, int | float | str]

    @property
    def is_aligned(self) -> bool:
        """Whether the read has a place."""
        return not self.flag & 0x4

    @property
    def is_reverse(self) -> bool:
        """Whether that is on the reverse strand."""
        return bool(self.flag & 0x10)


def _aligning(
    local: bool,
    preset: Preset,
    alignments: int,
    min_score: str | None,
    orientation: Orientation,
    min_fragment: int,
    max_fragment: int,
    mem: Mem | None,
) -> _core._Aligning:
    own = (
        bool(local),
        choice(preset, "preset", "very-fast", "fast", "sensitive", "very-sensitive"),
        natural(alignments, "alignments"),
        None if min_score is None else str(min_score),
        choice(orientation, "orientation", "fr", "rf", "ff"),
        natural(min_fragment, "min_fragment", natural(max_fragment, "max_fragment", 2**31) + 1),
        max_fragment,
    )
    if mem is None:
        return (*own, None)
    if not isinstance(mem, Mem):
        raise TypeError(f"mem must be a Mem, not {type(mem).__name__}")
    if own != (False, 2, 0, None, 0, 0, 500):
        raise ValueError("the keywords from local to max_fragment are bowtie2's, and not for mem")
    return (*own, mem._fields())


def _phred(phred: int | None) -> int:
    if phred not in (None, 33, 64):
        raise ValueError(f"phred must be 33, 64 or None, not {phred!r}")
    return phred or 0


def _fields_of(reads: Reads, phred: int) -> list[tuple[bytes, bytes, bytes]]:
    if isinstance(reads, os.PathLike):
        return _core.read_reads(system_path(reads), phred)
    return [
        (
            encoded(name or b"", "a name"),
            encoded(letters, "a read"),
            encoded(rest[0] if rest else b"", "qualities"),
        )
        for name, letters, *rest in listed(reads, "reads", False, 3)
    ]


class Aligner:
    """Aligns batches of reads as `warpwheel align` does, and keeps the index on its device.

    The keywords stand for bowtie2's --local, presets, -k, --score-min, --fr, -I and -X. `phred`
    names the encoding of a FASTQ file; without it, one that is plainly Phred+64 is refused.
    With `mem=Mem()`, reads are aligned as by `warpwheel mem`.
    """

    def __init__(
        self,
        index: Index,
        *,
        local: bool = False,
        preset: Preset = "sensitive",
        alignments: int = 0,
        min_score: str | None = None,
        orientation: Orientation = "fr",
        min_fragment: int = 0,
        max_fragment: int = 500,
        mem: Mem | None = None,
        phred: Literal[33, 64] | None = None,
        device: Device = None,
        threads: int = 0,
        memory: int | str | None = None,
    ) -> None:
        if not isinstance(index, Index):
            raise TypeError(f"index must be an Index, not {type(index).__name__}")
        self._phred = _phred(phred)
        self._lock = ForkAwareLock()
        self._core = _core.Aligner(
            index._core,
            _aligning(
                local, preset, alignments, min_score, orientation, min_fragment, max_fragment, mem
            ),
            placement(device, threads, memory),
        )

    @property
    def header(self) -> str:
        """SAM's."""
        return decoded(self._core.header())

    def _batch(self, reads: Reads, mates: Reads | None) -> tuple[_core._Reads, _core._Reads]:
        firsts = _fields_of(reads, self._phred)
        seconds = _fields_of(() if mates is None else mates, self._phred)
        if mates is not None and len(firsts) != len(seconds):
            raise ValueError(f"there are {len(firsts)} reads, but {len(seconds)} mates")
        return firsts, seconds

    def sam(self, reads: Reads, mates: Reads | None = None) -> str:
        """SAM's lines for single reads, or for pairs. This is much faster than making records."""
        batch = self._batch(reads, mates)
        with self._lock.held():
            return decoded(self._core.sam(*batch))

    def align(self, reads: Reads, mates: Reads | None = None) -> list[Alignment]:
        """The records in input order. A read is letters, (name, letters) or those and qualities."""
        batch = self._batch(reads, mates)
        with self._lock.held():
            return [Alignment._make(fields) for fields in self._core.records(*batch)]


def align(
    index: Index, reads: Reads, mates: Reads | None = None, **options: Unpack[_Options]
) -> list[Alignment]:
    """One batch, with Aligner's keywords, `device` among them."""
    return Aligner(index, **options).align(reads, mates)


def _paths(files: Path | Sequence[Path]) -> list[bytes]:
    if isinstance(files, (str, bytes, os.PathLike)):
        return [system_path(files)]
    return [system_path(file) for file in files]


def _read_group(fields: Mapping[str, str] | None) -> list[str]:
    if fields is None:
        return []
    if not fields.get("ID"):
        raise ValueError("read_group needs an ID")
    return [str(fields["ID"]), *(f"{key}:{value}" for key, value in fields.items() if key != "ID")]


def align_file(
    index: Index | Path,
    reads: Path | Sequence[Path],
    mates: Path | Sequence[Path] | None = None,
    *,
    output: Path,
    sort: bool = False,
    mark_duplicates: bool = False,
    duplicate_metrics: Path | None = None,
    optical_distance: int = 100,
    sort_memory: int | str | None = None,
    temp_dir: Path | None = None,
    read_group: Mapping[str, str] | None = None,
    local: bool = False,
    preset: Preset = "sensitive",
    alignments: int = 0,
    min_score: str | None = None,
    orientation: Orientation = "fr",
    min_fragment: int = 0,
    max_fragment: int = 500,
    mem: Mem | None = None,
    phred: Literal[33, 64] | None = None,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> str:
    """Aligns files of reads as `warpwheel align` does, and returns its summary.

    `output` is SAM, or by its ending .bam or .gz. `index` may be any path that -x takes.
    `read_group` holds the fields of @RG, such as {"ID": "a", "SM": "sample"}. The keywords from
    `sort` to `temp_dir` are the command's flags, and the rest are those of Aligner. With `mem`, the
    result is the log of `warpwheel mem`.
    """
    firsts = _paths(reads)
    seconds: Sequence[bytes | None] = [None] * len(firsts)
    if mates is not None:
        seconds = _paths(mates)
    if not firsts or len(firsts) != len(seconds):
        raise ValueError(f"there are {len(firsts)} files of reads, and {len(seconds)} of mates")
    return _core.align_file(
        index._core if isinstance(index, Index) else system_path(index),
        list(zip(firsts, seconds)),
        system_path(output),
        _aligning(
            local, preset, alignments, min_score, orientation, min_fragment, max_fragment, mem
        ),
        _phred(phred),
        _read_group(read_group),
        (
            bool(sort),
            bool(mark_duplicates),
            system_path(duplicate_metrics or ""),
            natural(optical_distance, "optical_distance", 2**31),
            None if sort_memory is None else str(sort_memory),
            system_path(temp_dir or ""),
        ),
        placement(device, threads, memory),
    )
