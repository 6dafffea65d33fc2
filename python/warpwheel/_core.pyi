from typing import Any

from numpy.typing import NDArray

_Placement = tuple[str | None, int, str | None]
_SetShape = tuple[bool, int, bool, int]
_Records = list[tuple[bytes, NDArray[Any]]]
_Reads = list[tuple[bytes, bytes, bytes]]
_Mem = tuple[tuple[int, ...], tuple[int, ...], tuple[bool, ...], list[float], list[bytes]]
_Aligning = tuple[bool, int, int, str | None, int, int, int, _Mem | None]
_Sorting = tuple[bool, bool, bytes, int, str | None, bytes]

version: str

def devices() -> list[tuple[str, str, int, int, str]]: ...
def release_memory() -> None: ...
def suffix_array(text: Any, positions: Any, lcp: Any, cyclic: bool, at: _Placement, /) -> None: ...
def bwt(text: Any, transform: Any, cyclic: bool, at: _Placement, /) -> int: ...
def unbwt(transform: Any, text: Any, primary: int, cyclic: bool, at: _Placement, /) -> None: ...
def transform_blocks(
    source: Any,
    lengths: Any,
    target: Any,
    primaries: Any,
    inverse: bool,
    cyclic: bool,
    at: _Placement,
    /,
) -> None: ...
def set_bwt(
    letters: Any, offsets: Any, transform: Any, ends: Any, shape: _SetShape, at: _Placement, /
) -> None: ...
def recover_set(
    transform: Any, ends: Any, strings: Any, shape: _SetShape, at: _Placement, /
) -> None: ...
def read_records(path: bytes, rules: int, /) -> list[tuple[bytes, bytes]]: ...
def read_reads(path: bytes, phred: int, /) -> _Reads: ...
def align_file(
    index: Index | bytes,
    sources: list[tuple[bytes, bytes | None]],
    output: bytes,
    aligning: _Aligning,
    phred: int,
    read_group: list[str],
    sorting: _Sorting,
    at: _Placement,
    /,
) -> str: ...
def find_matches(
    reference: _Records,
    queries: _Records,
    mode: int,
    min_length: int,
    strands: int,
    only_acgt: bool,
    at: _Placement,
    /,
) -> NDArray[Any]: ...
def find_repeats(
    documents: tuple[NDArray[Any], NDArray[Any]],
    against: tuple[NDArray[Any], NDArray[Any]] | None,
    min_length: int,
    keep: int | None,
    at: _Placement,
    /,
) -> NDArray[Any]: ...
def align_genomes(
    reference: _Records,
    queries: _Records,
    mode: int,
    strands: int,
    lengths: list[int],
    diagonal_factor: float,
    extend: bool,
    optimize: bool,
    simplify: bool,
    at: _Placement,
    /,
) -> list[tuple[Any, ...]]: ...

class Index:
    @staticmethod
    def build(records: _Records, text: bool, sample_step: int, at: _Placement, /) -> Index: ...
    @staticmethod
    def load(path: bytes, at: _Placement, /) -> Index: ...
    def save(self, path: bytes, /) -> None: ...
    def count(
        self, letters: Any, offsets: Any, counts: Any, forward_only: bool, mismatches: int, /
    ) -> None: ...
    def locate(
        self, letters: Any, offsets: Any, forward_only: bool, mismatches: int, max_hits: int, /
    ) -> NDArray[Any]: ...
    def set_device(self, name: str, /) -> None: ...
    def is_text(self) -> bool: ...
    def records(self) -> int: ...
    def name(self, record: int, /) -> bytes: ...
    def length(self, record: int, /) -> int: ...

class Aligner:
    def __init__(self, index: Index, aligning: _Aligning, at: _Placement, /) -> None: ...
    def header(self) -> bytes: ...
    def sam(self, reads: _Reads, mates: _Reads, /) -> bytes: ...
    def records(self, reads: _Reads, mates: _Reads, /) -> list[tuple[Any, ...]]: ...
