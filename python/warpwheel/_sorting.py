from __future__ import annotations

from typing import TYPE_CHECKING, SupportsIndex, overload

import numpy as np

from . import _core
from ._arguments import Device, Placement, natural, placement
from ._arrays import (
    AnyArray,
    Array,
    Bytes,
    HostArray,
    Positions,
    are_equal,
    byte_values,
    empty_beside,
    handed_over,
    integers,
    numbers,
    on_host,
    symbols,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _sort(
    data: Array, with_lcp: bool, cyclic: bool, at: tuple[str | None, int, str | None]
) -> tuple[Array, Array]:
    text = symbols(data, "data")
    dtype = "int32" if len(text) < 2**31 else "int64"
    positions = empty_beside(text, len(text), dtype)
    common = empty_beside(text, len(text), dtype) if with_lcp else np.empty(0, dtype)
    _core.suffix_array(
        handed_over(text), handed_over(positions), handed_over(common), bool(cyclic), at
    )
    return positions, common


@overload
def suffix_array(data: HostArray, *, cyclic: bool = ..., **at: Unpack[Placement]) -> Positions: ...
@overload
def suffix_array(data: AnyArray, *, cyclic: bool = ..., **at: Unpack[Placement]) -> Array: ...
def suffix_array(
    data: Array,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> Array:
    """The positions of the suffixes in sorted order, or with `cyclic` of the rotations.

    Symbols are integers of up to 32 bits, compared by value. The result is int32, or int64 from
    2**31 symbols on.
    """
    return _sort(data, False, cyclic, placement(device, threads, memory))[0]


@overload
def suffix_array_and_lcp(
    data: HostArray, *, cyclic: bool = ..., **at: Unpack[Placement]
) -> tuple[Positions, Positions]: ...
@overload
def suffix_array_and_lcp(
    data: AnyArray, *, cyclic: bool = ..., **at: Unpack[Placement]
) -> tuple[Array, Array]: ...
def suffix_array_and_lcp(
    data: Array,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> tuple[Array, Array]:
    """Both arrays from one sort, which takes about half the time of the two calls."""
    return _sort(data, True, cyclic, placement(device, threads, memory))


@overload
def lcp(
    data: HostArray, sa: AnyArray, *, cyclic: bool = ..., **at: Unpack[Placement]
) -> Positions: ...
@overload
def lcp(data: AnyArray, sa: AnyArray, *, cyclic: bool = ..., **at: Unpack[Placement]) -> Array: ...
def lcp(
    data: Array,
    sa: Array,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> Array:
    """Entry i is the length of the prefix that suffixes sa[i - 1] and sa[i] share; entry 0 is 0.

    Raises ValueError unless `sa` is the suffix array of `data`.
    """
    given = integers(sa, "sa")
    positions, common = _sort(data, True, cyclic, placement(device, threads, memory))
    if not are_equal(positions, given):
        raise ValueError("sa is not the suffix array of data")
    return common


@overload
def bwt(data: HostArray, *, cyclic: bool = ..., **at: Unpack[Placement]) -> tuple[Bytes, int]: ...
@overload
def bwt(data: AnyArray, *, cyclic: bool = ..., **at: Unpack[Placement]) -> tuple[Array, int]: ...
def bwt(
    data: Array,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> tuple[Array, int]:
    """The Burrows-Wheeler transform of bytes as a uint8 array, and its primary index.

    b"banana" gives b"annbaa" and 4, as in libsais; with `cyclic`, b"nnbaaa" and 3, as in bzip2.
    """
    text = byte_values(data, "data")
    transform = empty_beside(text, len(text), "uint8")
    at = placement(device, threads, memory)
    return transform, _core.bwt(handed_over(text), handed_over(transform), bool(cyclic), at)


@overload
def unbwt(
    bwt: HostArray, primary: SupportsIndex, *, cyclic: bool = ..., **at: Unpack[Placement]
) -> Bytes: ...
@overload
def unbwt(
    bwt: AnyArray, primary: SupportsIndex, *, cyclic: bool = ..., **at: Unpack[Placement]
) -> Array: ...
def unbwt(
    bwt: Array,
    primary: SupportsIndex,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> Array:
    """The text as a uint8 array. Raises ValueError if no text has this transform."""
    transform = byte_values(bwt, "bwt")
    text = empty_beside(transform, len(transform), "uint8")
    row = natural(primary, "primary", len(transform) + 1)
    _core.unbwt(
        handed_over(transform),
        handed_over(text),
        row,
        bool(cyclic),
        placement(device, threads, memory),
    )
    return text


def _blocks(
    source: Array,
    lengths: Array,
    primaries: Array,
    cyclic: bool,
    at: tuple[str | None, int, str | None],
) -> tuple[Array, Array]:
    sizes = on_host(numbers(lengths, "lengths"))
    is_inverse = primaries is not None
    rows = (
        np.array(on_host(numbers(primaries, "primaries"))) if is_inverse else np.empty_like(sizes)
    )
    target = empty_beside(source, len(source), "uint8")
    _core.transform_blocks(
        handed_over(source), sizes, handed_over(target), rows, is_inverse, bool(cyclic), at
    )
    return target, rows


def bwt_blocks(
    data: Array,
    lengths: Array,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> tuple[Array, Array]:
    """Transforms blocks that lie one after another, each by itself, many at a time.

    Returns the transforms, laid out likewise, and a NumPy array of the primary indexes.
    """
    return _blocks(
        byte_values(data, "data"), lengths, None, cyclic, placement(device, threads, memory)
    )


def unbwt_blocks(
    bwt: Array,
    lengths: Array,
    primaries: Array,
    *,
    cyclic: bool = False,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> Array:
    """The inverse of bwt_blocks."""
    rows = numbers(primaries, "primaries")
    return _blocks(
        byte_values(bwt, "bwt"), lengths, rows, cyclic, placement(device, threads, memory)
    )[0]
