"""Strings and named records, in the forms that callers have them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Union

import numpy as np

from . import _core
from ._arrays import Array, byte_values, is_on_gpu, numbers, on_host

Path = Union[str, bytes, "os.PathLike[str]"]
#: A mapping of names to sequences, pairs of them, one sequence, or a pathlib.Path to a file.
Records = Any


def decoded(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def encoded(text: Array, name: str) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="surrogateescape")
    return text if isinstance(text, bytes) else bytes(on_host(byte_values(text, name)))


def system_path(path: Path) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("a path holds a null byte")
    return name


def read_sequences(path: Path) -> list[tuple[str, bytes]]:
    """The names and letters of the records of a FASTA or FASTQ file, plain or compressed."""
    return [(decoded(name), letters) for name, letters in _core.read_records(system_path(path))]


def _is_one_sequence(data: Any) -> bool:
    kinds = (str, bytes, bytearray, memoryview)
    is_array = hasattr(data, "__dlpack__") and getattr(data.dtype, "kind", "u") not in "OSUT"
    return isinstance(data, kinds) or (is_array and data.ndim == 1)


def named(records: Records, name: str) -> list[tuple[bytes, Array]]:
    """A sequence without a name gets its number."""
    if isinstance(records, os.PathLike):
        records = read_sequences(records)
    elif isinstance(records, Mapping):
        records = records.items()
    elif isinstance(records, str) and "." in records and os.path.isfile(records):
        raise TypeError(f"{name} is a str, which stands for letters; give a file as a pathlib.Path")
    elif _is_one_sequence(records) or not isinstance(records, Iterable):
        records = [records]
    pairs = (r if isinstance(r, (tuple, list)) else (str(i), r) for i, r in enumerate(records))
    return [
        (
            encoded(title, "a name"),
            on_host(byte_values(encoded(text, name) if isinstance(text, str) else text, name)),
        )
        for title, text in pairs
    ]


def joined(strings: Any, offsets: Array, name: str) -> tuple[Array, Array]:
    """The letters of all strings, and where each starts and the last ends."""
    if offsets is not None:
        letters, starts = byte_values(strings, name), numbers(offsets, "offsets")
        if (
            len(starts) == 0
            or int(starts[-1]) > len(letters)
            or bool((starts[1:] < starts[:-1]).any())
        ):
            raise ValueError(f"offsets must rise, and end within {name}")
        return letters, starts if is_on_gpu(letters) else on_host(starts)
    if hasattr(strings, "__dlpack__") and strings.ndim == 2:
        return byte_values(strings.reshape(-1), name), np.arange(len(strings) + 1) * strings.shape[
            1
        ]
    parts = [encoded(s, name) for s in ([strings] if _is_one_sequence(strings) else strings)]
    return np.frombuffer(b"".join(parts), np.uint8), np.cumsum(
        [0, *map(len, parts)], dtype=np.int64
    )
