from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Device, choice, natural, placement

_RANGE = np.dtype([(name, "i8") for name in ("document", "start", "end", "byte_start", "byte_end")])
_LONGEST_WINDOW = 65536
_ARROW_OFFSETS = {"string": np.int32, "large_string": np.int64}

_Texts = tuple[NDArray[np.uint8], NDArray[np.int64]]


def _arrow_texts(column: Any) -> _Texts:
    """Reads an Arrow array's buffers. One chunk without nulls is not copied."""
    parts, lengths = [], [np.zeros(1, np.int64)]
    for chunk in getattr(column, "chunks", [column]):
        if len(chunk) == 0:
            continue
        array = chunk.fill_null("") if chunk.null_count else chunk
        _, offsets, data = array.buffers()
        kind = _ARROW_OFFSETS[str(array.type)]
        starts = np.frombuffer(offsets, kind)[array.offset : array.offset + len(array) + 1]
        parts.append(np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]])
        lengths.append(np.diff(starts))
    joined = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.uint8), *parts])
    return joined, np.cumsum(np.concatenate(lengths), dtype=np.int64)


def _texts(documents: Any, name: str) -> _Texts:
    if str(getattr(documents, "type", "")) in _ARROW_OFFSETS:
        return _arrow_texts(documents)
    if hasattr(documents, "columns") or hasattr(documents, "column_names"):
        raise TypeError(f"{name} is a table; give its column of text")
    if hasattr(documents, "to_pylist"):
        documents = documents.to_pylist()
    if isinstance(documents, (str, bytes, dict)) or not isinstance(documents, Iterable):
        raise TypeError(f"{name} must be a list of strings, or an Arrow array of strings")
    joined, offsets = bytearray(), [0]
    for number, text in enumerate(documents):
        if text is not None and not isinstance(text, str):
            raise TypeError(f"{name}[{number}] is {type(text).__name__}, not a string")
        joined += (text or "").encode(errors="surrogatepass")
        offsets.append(len(joined))
    return np.frombuffer(joined, np.uint8), np.array(offsets, np.int64)


def repeated_ranges(
    documents: Any,
    min_length: int = 100,
    *,
    keep: Literal["first", "none"] | None = None,
    against: Any = None,
    device: Device = None,
    threads: int = 0,
    memory: int | str | None = None,
) -> NDArray[np.void]:
    """The ranges that `warpwheel dedup` would cut out of a list or an Arrow array of strings.

    `min_length` counts bytes of UTF-8. A passage's first copy is kept, unless `keep` is "none".
    With `against`, the ranges are instead what also occurs in those strings. None is an empty text.

    The fields are document, start and end, so that a range is documents[document][start:end], and
    byte_start and byte_end for the same range of its UTF-8.
    """
    return _core.find_repeats(
        _texts(documents, "documents"),
        None if against is None else _texts(against, "against"),
        natural(min_length, "min_length", _LONGEST_WINDOW + 1),
        None if keep is None else choice(keep, "keep", "first", "none"),
        placement(device, threads, memory),
    ).view(_RANGE)
